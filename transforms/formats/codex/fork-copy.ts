// A fork of older releases, and a sub-agent that is given its parent's context, begin with a copy of the parent. The
// copy has new times, so nothing could tell later that its calls were the parent's: it is passed over here.
import { stringOf } from '../../fields/span.js';
import type { Payload } from './fields.js';
import type { CopyState } from './state.js';

/** A copy is written at once, and no model answers as fast as this. */
const PAUSE_MS = 1000;

/** Of a UUID. Only those of version 7 sort by time. */
const VERSION_DIGIT = 14;

/** Whether this line, which is no header, is the thread's first own one. */
export function endsCopy(copy: CopyState, threadId: string, payload: Payload, time: number | undefined): boolean {
  const turnId = payload.type === 'task_started' ? stringOf(payload.turn_id) || undefined : undefined;
  if (turnId?.length === threadId.length && turnId[VERSION_DIGIT] === threadId[VERSION_DIGIT]) {
    copy.hasTurnIds = true;
    return turnId > threadId;
  }
  // Before turns had ids, only the pause after the copy shows where it ends.
  const hasPaused = (time ?? 0) - (copy.lastTime ?? Infinity) >= PAUSE_MS;
  copy.lastTime = time;
  return hasPaused && !copy.hasTurnIds;
}
