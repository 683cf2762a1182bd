// The fields that are read from the lines of Codex's rollouts.
import { shown, type LazyFields } from '../../fields/shape.js';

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

const WINDOW = {
  used_percent: 'number',
  window_minutes: 'number',
  resets_at: 'time',
  resets_in_seconds: 'number',
} as const;

const RATE_LIMITS = {
  limit_id: 'word',
  limit_name: 'word',
  primary: WINDOW,
  secondary: WINDOW,
  primary_used_percent: 'number',
  primary_window_minutes: 'number',
  secondary_used_percent: 'number',
  secondary_window_minutes: 'number',
} as const;

/** The `item` of an `item_completed`, and the payload of a legacy event for the same. */
export const RUN = {
  self: 'self',
  type: 'word',
  kind: 'word',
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
  duration: { secs: 'number', nanos: 'number' },
} as const;

const MCP_ANSWER = { content: [PART], isError: 'flag', is_error: 'flag' } as const;

/** What only the rarer runs have. */
// oxfmt-ignore
export const RUN_DETAILS = {
  arguments: 'json', invocation: { tool: 'word', arguments: 'json' }, content_items: [PART],
  result: { self: 'self', ...MCP_ANSWER, Ok: MCP_ANSWER, Err: 'text' }, error: 'json', failure: 'json',
  status: 'json', statuses: 'json', prompt: 'text', query: 'text', action: 'json', path: 'text', durationMs: 'number',
  revised_prompt: 'text', revisedPrompt: 'text', saved_path: 'text', savedPath: 'text',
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
  status: 'word',
  recipient: 'text',
  ...shown({ summary: [PART] }),
  // Of a turn's context and a record of usage.
  model: 'word',
  response_id: 'id',
  usage: TOKENS,
  // Of an event.
  info: { total_token_usage: TOKENS, last_token_usage: TOKENS },
  rate_limits: RATE_LIMITS,
  item: RUN,
  exit_code: 'number',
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

/** A `thread_settings_applied` holds all the settings, so one that it lacks is unset. */
export const SETTINGS = { thread_settings: { service_tier: 'word' } } as const;

export const SEARCH = { action: { type: 'word' } } as const;

export const SESSION_META = {
  id: 'word',
  timestamp: 'time',
  cwd: 'text',
  git: { branch: 'word' },
  originator: 'word',
  cli_version: 'word',
  model_provider: 'word',
  forked_from_id: 'word',
  parent_thread_id: 'word',
  history_base: {},
  subagent_history_start_ordinal: 'number',
  source: { subagent: { self: 'self', thread_spawn: { parent_thread_id: 'word' } } },
} as const;

/** What older releases store as a tool's `output`, in a JSON string. */
export const WRAPPED_OUTPUT = { output: 'text', metadata: { exit_code: 'number' } } as const;

/** The same as an object, in the first releases. */
export const FLAGGED_OUTPUT = { content: 'text', success: 'flag' } as const;

export const FOUND_TOOLS = { tools: [{ name: 'text', tools: [{ name: 'text' }] }] } as const;

export type Meta = LazyFields<typeof SESSION_META>;
export type Line = LazyFields<typeof LINE>;
export type Payload = LazyFields<typeof PAYLOAD>;
export type Part = LazyFields<typeof PART>;
export type Tokens = LazyFields<typeof TOKENS>;
export type RateLimits = LazyFields<typeof RATE_LIMITS>;
export type LimitWindow = LazyFields<typeof WINDOW>;
export type Run = Partial<LazyFields<typeof RUN>>;
