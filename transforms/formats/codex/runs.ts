// A run is what an event says of one tool call. A paginated file has it as the item of an `item_completed`, and a legacy
// file as an event of its own kind, with nearly the same fields.
import { build, project } from '../../fields/project.js';
import { stringOf, valueOf, type Text } from '../../fields/span.js';
import { asObject, asText, defined } from '../../json-fields.js';
import type { LazyBlock } from '../../lazy-events.js';
import type { Reading } from '../format.js';
import { decodeContent, generatedImage, textBlocks } from './content.js';
import { CHANGE, RUN_DETAILS, type Run } from './fields.js';

export interface RunCall {
  name: string;
  input: unknown;
  blocks: LazyBlock[];
}

/** What each legacy event would be as an item. */
// oxfmt-ignore
export const RUN_EVENTS = new Map<unknown, string>([
  ['exec_command_end', 'CommandExecution'], ['patch_apply_end', 'FileChange'], ['mcp_tool_call_end', 'McpToolCall'],
  ['dynamic_tool_call_response', 'DynamicToolCall'], ['view_image_tool_call', 'ImageView'],
  ['web_search_end', 'WebSearch'], ['image_generation_end', 'ImageGeneration'],
  ['collab_agent_spawn_end', 'spawn_agent'], ['collab_agent_interaction_end', 'send_input'],
  ['collab_waiting_end', 'wait'], ['collab_close_end', 'close_agent'], ['collab_resume_end', 'resume_agent'],
]);

/** By the `kind` of an `Extension` item. */
// oxfmt-ignore
const EXTENSIONS = new Map<unknown, string>([
  ['web.search', 'WebSearch'], ['image_gen.generation', 'ImageGeneration'], ['clock.sleep', 'Sleep'],
]);

const RUN_TYPES = new Set<unknown>([...RUN_EVENTS.values(), ...EXTENSIONS.values(), 'CollabAgentToolCall']);
const FAILED = new Set<unknown>(['failed', 'declined', 'incomplete', 'not_found']);

/** Undefined for an item that is no run. */
export function runTypeOf({ type, kind, tool }: Run): string | undefined {
  if (RUN_TYPES.has(type)) return type;
  return type === 'Extension' && EXTENSIONS.has(kind) ? EXTENSIONS.get(kind) : tool && 'DynamicToolCall';
}

export function isFailedStatus(status: unknown): boolean {
  return FAILED.has(status);
}

export function hasFailed(run: Run): boolean {
  if (run.exit_code || run.success === false || FAILED.has(run.status)) return true;
  if (run.type === 'CommandExecution' || run.type === 'FileChange') return false;
  const { result, error, failure, status, statuses } = project(RUN_DETAILS, run.self);
  const answer = result?.Ok ?? result;
  if (answer?.isError || answer?.is_error || result?.Err !== undefined || valueOf(error) || valueOf(failure))
    return true;
  // A collab tool's event has the state of each agent that it was about.
  const states = [valueOf(status), ...Object.values(asObject(valueOf(statuses)) ?? {})];
  return states.some((state) => FAILED.has(state) || asObject(state)?.errored !== undefined);
}

/** The call and its output, for a run that has no items to give them. */
export function describeRun(run: Run, keepsImages: boolean): RunCall {
  if (run.type === 'CommandExecution') {
    const command = valueOf(run.command);
    const isInShell = Array.isArray(command) && command.length === 3 && /^-l?c$/.test(asText(command[1]) ?? '');
    const input = { command: isInShell ? command[2] : command };
    return { name: 'exec_command', input, blocks: textBlocks(run.aggregated_output) };
  }
  if (run.type === 'FileChange') {
    const paths = Object.keys(asObject(valueOf(run.changes)) ?? {});
    const input = paths.length > 1 ? { paths } : defined({ path: paths[0] });
    return { name: 'apply_patch', input, blocks: textBlocks(run.stdout, run.stderr) };
  }

  const details = project(RUN_DETAILS, run.self);
  const { invocation, result, error } = details;
  switch (run.type) {
    case 'WebSearch': {
      const input = defined({ query: stringOf(details.query) || undefined, ...withoutNulls(details.action) });
      return { name: 'web_search', input, blocks: [] };
    }
    case 'ImageGeneration': {
      const prompt = stringOf(details.revised_prompt ?? details.revisedPrompt);
      const blocks = generatedImage(result?.self, stringOf(details.saved_path ?? details.savedPath), keepsImages);
      return { name: 'image_generation', input: defined({ prompt }), blocks };
    }
    case 'ImageView':
      return { name: 'view_image', input: defined({ path: stringOf(details.path) }), blocks: [] };
    case 'Sleep':
      return { name: 'sleep', input: defined({ durationMs: details.durationMs }), blocks: [] };
    default: {
      const output = details.content_items ?? (result?.Ok ?? result)?.content;
      const input =
        invocation?.arguments ?? details.arguments ?? defined({ prompt: stringOf(details.prompt) || undefined });
      const blocks = output?.length ? decodeContent(output, keepsImages) : textBlocks(result?.Err ?? messageIn(error));
      return { name: invocation?.tool ?? run.tool ?? run.type ?? '', input, blocks };
    }
  }
}

export function diffOf({ changes }: Run, { isCounting }: Reading): string | undefined {
  if (isCounting || changes === undefined) return undefined;
  const files = Object.entries(asObject(valueOf(changes)) ?? {}).map(([path, change]) => {
    const { type, unified_diff: diff, content = '' } = build(CHANGE, change);
    const sign = type === 'delete' ? '-' : '+';
    return { path, diff: diff?.trimEnd() ?? sign + content.trimEnd().replaceAll('\n', `\n${sign}`) };
  });
  return files.length <= 1 ? files[0]?.diff : files.map(({ path, diff }) => `+++ ${path}\n${diff}`).join('\n');
}

function withoutNulls(stored: unknown): object {
  return Object.fromEntries(Object.entries(asObject(valueOf(stored)) ?? {}).filter(([, value]) => value !== null));
}

function messageIn(stored: unknown): Text | undefined {
  const error = valueOf(stored);
  return asText(asObject(error)?.message ?? error);
}
