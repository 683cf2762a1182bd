// The results of Codex's tools. An output has no flag for failure, so that is read from its text.
import type { Block, MessageEvent, ToolResultEvent } from '../../events.js';
import { asText, defined, tryParse, type JsonObject } from '../../json-fields.js';
import { contentText } from '../../rules/content.js';
import { decodeContent } from './content.js';
import { wrappedOutput, type Item, type ToolRun } from './schemas.js';

/** The heading that Codex puts before what a tool printed is no longer than this. */
const HEADING_LENGTH = 400;
const HEADING_END = /^Output:/m;
const EXIT_CODE = /^(?:Process exited with code|Exit code:) (-?\d+)/m;
const FAILURE =
  /^(?:Script failed|apply_patch verification failed|aborted by user|(?:exec command|patch) rejected|failed to parse function arguments|unsupported call)/;

const REFUSED_PATCH = /^Script error:\n(apply_patch verification failed[^]*)/m;

/** The calls that a script makes have ids of this form, and are stored only as events. */
export const SCRIPT_CALL = 'exec-';

export function decodeOutput(
  { call_id: toolUseId, output }: Item,
  diff: string | undefined,
  keepsImages: boolean,
): ToolResultEvent {
  const isWrapped = typeof output === 'string' && output.startsWith('{"output":');
  const wrapped = isWrapped ? wrappedOutput.safeParse(tryParse(output)).data : undefined;
  const blocks = decodeContent(wrapped?.output ?? output, keepsImages);
  const start = !wrapped && blocks[0]?.type === 'text' ? blocks[0].text.slice(0, HEADING_LENGTH) : '';
  const heading = start.split(HEADING_END, 1)[0]!;
  const stated = EXIT_CODE.exec(heading)?.[1];
  const exitCode = stated === undefined ? wrapped?.metadata.exit_code : Number(stated);
  const isError = Boolean(exitCode) || FAILURE.test(heading);
  return { type: 'tool_result', toolUseId, isError, blocks, details: detailsOf(exitCode, diff) };
}

/** A call that a script made, and its result. Undefined for an item that ran no tool. */
export function decodeScriptCall(run: ToolRun, keepsImages: boolean): [MessageEvent, ToolResultEvent] | undefined {
  const { id = '', status, success, exit_code: exitCode } = run;
  const call = describeRun(run);
  if (!call) return undefined;
  const { name, input, output } = call;
  const use: Block = { type: 'tool_use', id, name, input, wrapper: 'exec' };
  const isError = Boolean(exitCode) || success === false || status === 'failed' || status === 'declined';
  const blocks = decodeContent(output, keepsImages);
  return [
    { type: 'message', id, role: 'assistant', blocks: [use], stopReason: 'toolUse', synthetic: true },
    {
      type: 'tool_result',
      id: `${id}:result`,
      toolUseId: id,
      isError,
      blocks,
      details: detailsOf(exitCode, diffOf(run)),
    },
  ];
}

/** A patch that does not apply leaves no event, only the error that ends its script. */
export function refusedPatchIn({ toolUseId, isError, blocks }: ToolResultEvent): JsonObject | undefined {
  const stderr = isError ? REFUSED_PATCH.exec(contentText(blocks.slice(1)))?.[1] : undefined;
  return stderr ? { type: 'FileChange', id: `${SCRIPT_CALL}${toolUseId}`, status: 'failed', stderr } : undefined;
}

function describeRun(run: ToolRun): { name: string; input: unknown; output: unknown } | undefined {
  if (run.type === 'CommandExecution') {
    const { command } = run;
    const isInShell = Array.isArray(command) && command.length === 3 && /^-l?c$/.test(asText(command[1]) ?? '');
    return {
      name: 'exec_command',
      input: { command: isInShell ? command[2] : command },
      output: run.aggregated_output,
    };
  }
  if (run.type === 'FileChange') {
    const paths = Object.keys(run.changes ?? {});
    const input = paths.length > 1 ? { paths } : defined({ path: paths[0] });
    return { name: 'apply_patch', input, output: [run.stdout, run.stderr].filter(Boolean) };
  }
  const output = run.content_items ?? run.result?.content ?? run.error?.message;
  return run.tool === undefined ? undefined : { name: run.tool, input: run.arguments ?? {}, output };
}

export function diffOf({ changes = {} }: ToolRun): string | undefined {
  const files = Object.entries(changes).map(([path, { type, unified_diff: diff, content = '' }]) => {
    const sign = type === 'delete' ? '-' : '+';
    return { path, diff: diff?.trimEnd() ?? sign + content.trimEnd().replaceAll('\n', `\n${sign}`) };
  });
  return files.length <= 1 ? files[0]?.diff : files.map(({ path, diff }) => `+++ ${path}\n${diff}`).join('\n');
}

function detailsOf(exitCode: number | undefined, diff: string | undefined): unknown {
  return exitCode === undefined && diff === undefined ? undefined : defined({ exitCode, diff });
}
