// The kinds of line that Codex's rollouts hold, with their fields.
import { shown, type LazyFields } from '../../fields/shape.js';

/** The `type` of a line. What it says is in its `payload`. */
// oxfmt-ignore
export const LINE_TYPES = new Set<unknown>([
  'session_meta', 'turn_context', 'response_item', 'event_msg', 'token_usage_record', 'compacted', 'world_state',
  'inter_agent_communication_metadata',
]);

/** The first releases stored these items bare, with no line around them. */
export const BARE_ITEMS = new Set<unknown>(['reasoning', 'function_call', 'function_call_output', 'local_shell_call']);

/** The events that only repeat an item, or settings. */
// oxfmt-ignore
export const SILENT_EVENTS = new Set<unknown>([
  'agent_message', 'agent_reasoning', 'agent_reasoning_raw_content', 'context_compacted', 'exec_command_end',
  'item_started', 'mcp_tool_call_end', 'thread_settings_applied', 'web_search_end',
]);

const PART = {
  self: 'self',
  text: 'text',
  image_url: 'text',
  imageUrl: 'text',
  encrypted_content: 'text',
} as const;

const TOKENS = {
  input_tokens: 'number',
  cached_input_tokens: 'number',
  cache_write_input_tokens: 'number',
  output_tokens: 'number',
  total_tokens: 'number',
} as const;

/** The `item` of an `item_completed`, and the payload of a `patch_apply_end`. */
export const RUN = {
  type: 'word',
  id: 'text',
  content: [PART],
  status: 'word',
  success: 'flag',
  command: 'json',
  aggregated_output: 'text',
  exit_code: 'number',
  changes: 'json',
  stdout: 'text',
  stderr: 'text',
  tool: 'word',
  arguments: 'json',
  content_items: [PART],
  result: { content: [PART] },
  error: { message: 'text' },
  duration: { secs: 'number', nanos: 'number' },
} as const;

/** Each of the values in a run's `changes`. */
export const CHANGE = { unified_diff: 'text', content: 'text', type: 'text' } as const;

export const PAYLOAD = {
  self: 'self',
  type: 'word',
  // Of an item.
  id: 'text',
  role: 'word',
  content: [PART],
  call_id: 'id',
  name: 'word',
  arguments: 'json',
  input: 'json',
  action: 'json',
  output: [PART],
  recipient: 'text',
  ...shown({ summary: [PART] }),
  // Of a turn's context and a record of usage.
  model: 'word',
  response_id: 'id',
  usage: TOKENS,
  // Of an event.
  info: { total_token_usage: TOKENS, last_token_usage: TOKENS },
  item: RUN,
  turn_id: 'text',
  message: 'text',
  error: { message: 'text' },
  reason: 'text',
  thread_name: 'text',
} as const;

export const LINE = {
  self: 'self',
  type: 'word',
  timestamp: 'time',
  payload: PAYLOAD,
  // These only tell its lines from other logs'.
  id: 'json',
  role: 'word',
  record_type: 'json',
  instructions: 'json',
  traceSchema: 'json',
} as const;

export const SESSION_META = {
  id: 'word',
  timestamp: 'time',
  cwd: 'text',
  originator: 'word',
  cli_version: 'word',
  model_provider: 'word',
  forked_from_id: 'word',
  parent_thread_id: 'word',
  history_base: {},
  source: { subagent: { self: 'self', thread_spawn: { parent_thread_id: 'word' } } },
} as const;

/** What older releases store as a tool's `output`, in a JSON string. */
export const WRAPPED_OUTPUT = { output: 'text', metadata: { exit_code: 'number' } } as const;

export type Line = LazyFields<typeof LINE>;
export type Payload = LazyFields<typeof PAYLOAD>;
export type Part = LazyFields<typeof PART>;
export type Tokens = LazyFields<typeof TOKENS>;
export type Run = Partial<LazyFields<typeof RUN>>;
