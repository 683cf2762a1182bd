import type { EventType } from './events.js';

/** Apart from the schemas, which are slow to load. The compiler holds the two together. */
// oxfmt-ignore
export const EVENT_TYPES = Object.keys({
  session: 0, message: 0, tool_result: 0, model_change: 0, thinking_level_change: 0, compaction: 0, branch_summary: 0,
  custom: 0, custom_message: 0, label: 0, session_info: 0, reset: 0, leaf: 0, usage: 0, delta: 0, tool_progress: 0,
  run_progress: 0, turn: 0, alert: 0, unknown: 0, diagnostic: 0, summary: 0, limit: 0,
} satisfies Record<EventType, 0>) as readonly EventType[];
