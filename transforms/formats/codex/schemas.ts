// The kinds of line that Codex's rollouts hold, with their fields. Every field is lenient: an odd value reads as absent.
import * as z from 'zod/mini';
import { flag, json, lenient, name, number, text } from '../lenient-schemas.js';

/** The `type` of a line. What it says is in its `payload`. */
export const LINE_TYPES = new Set<unknown>([
  'session_meta',
  'turn_context',
  'response_item',
  'event_msg',
  'token_usage_record',
  'compacted',
  'world_state',
  'inter_agent_communication_metadata',
]);

/** The first releases stored these items bare, with no line around them. */
export const BARE_ITEMS = new Set<unknown>(['reasoning', 'function_call', 'function_call_output', 'local_shell_call']);

/** The events that only repeat an item, or settings. */
export const SILENT_EVENTS = new Set<unknown>([
  'agent_message',
  'agent_reasoning',
  'agent_reasoning_raw_content',
  'context_compacted',
  'exec_command_end',
  'item_started',
  'mcp_tool_call_end',
  'thread_settings_applied',
  'web_search_end',
]);

const spawn = z.object({ parent_thread_id: text });

export const sessionMeta = z.object({
  id: text,
  timestamp: json,
  cwd: text,
  originator: text,
  model_provider: name,
  forked_from_id: text,
  parent_thread_id: text,
  history_base: lenient(z.object({})),
  source: lenient(z.object({ subagent: json })),
});

export const subagentSource = z.catch(z.object({ thread_spawn: lenient(spawn) }), {});

export const tokenUsage = z.compile(
  z.object({
    input_tokens: number,
    cached_input_tokens: number,
    cache_write_input_tokens: number,
    output_tokens: number,
  }),
);

export const usageRecord = z.compile(z.object({ response_id: text, model: name, usage: json }));

/** Of a `response_item`, whatever its `type`. */
export const itemFields = z.compile(
  z.object({
    type: text,
    id: text,
    role: text,
    content: json,
    summary: json,
    call_id: text,
    name: text,
    arguments: json,
    input: json,
    action: json,
    output: json,
    recipient: text,
  }),
);

export type Item = z.infer<typeof itemFields>;

/** The `item` of an `item_completed` that ran a tool, and the payload of a `patch_apply_end`. */
export const toolRun = z.object({
  type: text,
  id: text,
  call_id: text,
  status: text,
  success: flag,
  command: json,
  aggregated_output: text,
  exit_code: number,
  changes: lenient(z.record(z.string(), z.catch(z.object({ unified_diff: text, content: text, type: text }), {}))),
  stdout: text,
  stderr: text,
  tool: text,
  arguments: json,
  content_items: json,
  result: lenient(z.object({ content: json })),
  error: lenient(z.object({ message: text })),
  duration: lenient(z.object({ secs: z.number(), nanos: z.number() })),
});

export type ToolRun = z.infer<typeof toolRun>;

/** What older releases store as a tool's `output`, in a JSON string. */
export const wrappedOutput = z.object({ output: z.string(), metadata: z.object({ exit_code: number }) });
