// A fork of older releases, and a sub-agent that is given its parent's context, begin with a copy of the parent. The
// copy has new times, so nothing could tell later that its calls were the parent's: it is skipped here.
import { project } from '../../fields/project.js';
import { stringOf } from '../../fields/span.js';
import type { Line, Meta, Payload } from './fields.js';
import type { CodexState, CopyState } from './state.js';

/** A copy is written at once, and no model answers as fast as this. */
const PAUSE_MS = 1000;

const TIME_ID = /^([\da-f]{8})-([\da-f]{4})-7/i;
const ORDINAL = { ordinal: 'number' } as const;
const TURN_START = { started_at: 'number' } as const;

/** For a thread that may begin with a copy. A sub-agent's header need not say so, and its turns then have to. */
export function copyAfter(meta: Meta, spawnedBy: string | undefined): CopyState | undefined {
  const { forked_from_id: forkedFrom, subagent_history_start_ordinal: ownFrom } = meta;
  if (meta.history_base || (forkedFrom ?? spawnedBy) === undefined) return undefined;
  const parent = forkedFrom ?? spawnedBy;
  return { ancestor: parent, parent, ownFrom, isOwn: forkedFrom === undefined && ownFrom === undefined };
}

/** Whether another thread's header is part of the copy, and not the start of a file that was joined to this one. */
export function takesHeader(thread: CodexState, meta: Meta, time: number | undefined): boolean {
  const { id, timestamp: began = 0 } = meta;
  const { copy, started = 0 } = thread;
  const isFirst = thread.lines === 1;
  if (id === undefined || !(isFirst || (copy && !copy.isOwn))) return false;
  const lastTime = copy?.lastTime ?? thread.headerTime ?? started;
  const isAncestor = id === copy?.ancestor || copy?.headers?.includes(id);
  // The parent's own file has its first times, so the clock goes back there.
  const isCopied = isAncestor
    ? isFirst || time === undefined || time >= started || lastTime < started
    : began < started && time !== undefined && time >= lastTime && time - lastTime < PAUSE_MS;
  if (!isCopied) return false;

  const taken = (thread.copy ??= { parent: id });
  if (!taken.headers?.includes(id)) (taken.headers ??= []).push(id);
  taken.ancestor = meta.forked_from_id;
  taken.lastTime = time;
  taken.isOwn = false;
  return true;
}

/** Of a line that is no header. After one that is surely the thread's own, the copy is `over`. */
export function placeOf(thread: CodexState, copy: CopyState, line: Line, payload: Payload): 'copied' | 'own' | 'over' {
  if (copy.ownFrom !== undefined && (project(ORDINAL, line.self).ordinal ?? -1) >= copy.ownFrom) return 'over';
  const age = turnAge(thread, payload);
  if (age === 'newer') return 'over';

  const { timestamp: time } = line;
  const { type } = payload;
  if (age === 'older') {
    copy.isOwn = copy.hasPaused = false;
  } else if (time !== undefined && time >= (thread.started ?? 0) && time - (copy.lastTime ?? time) >= PAUSE_MS) {
    copy.hasPaused = true;
  }
  copy.lastTime = time;
  // Where a turn has no date, only the pause after the copy shows where that ends.
  if (age === undefined && type === 'task_started') copy.hasTurnIds = false;
  if (copy.hasPaused && !copy.hasTurnIds) copy.isOwn = true;
  if (age === 'older') copy.hasTurnIds = true;
  if (type === 'task_complete' || type === 'turn_aborted') copy.hasTurnIds = false;
  return copy.isOwn ? 'own' : 'copied';
}

/** Whether the line's turn began before the thread did. A child's first turn can begin in the same instant. */
function turnAge({ id, started }: CodexState, payload: Payload): 'older' | 'newer' | undefined {
  const threadTime = timeIn(id) ?? started;
  if (threadTime === undefined) return undefined;
  const turnTime = timeIn(stringOf(payload.turn_id));
  if (turnTime !== undefined) return turnTime < threadTime ? 'older' : 'newer';
  const seconds = payload.type === 'task_started' ? project(TURN_START, payload.self).started_at : undefined;
  if (seconds === undefined) return undefined;
  return seconds < Math.floor((started ?? threadTime) / 1000) ? 'older' : 'newer';
}

/** Only a UUID of version 7 has one. The rest of it is random, so ids of one millisecond are in no order. */
function timeIn(id: string | undefined): number | undefined {
  const found = id === undefined ? null : TIME_ID.exec(id);
  return found ? Number.parseInt(found[1]! + found[2]!, 16) : undefined;
}
