// The one rule for where a turn begins and how it ended. A turn is a prompt and all that follows, up to the next prompt
// or a reset.
import type { TranscriptEvent, TurnEvent } from '../events.js';
import { turnFailureIn } from '../formats/openclaw/turn-entries.js';
import { asObject, asText, tryParse } from '../json-fields.js';
import type { LazyBlock, LazyEvent, LazyMessage } from '../lazy-events.js';
import { clip } from './clip.js';
import { timeOf } from './time.js';
import { isCall } from './usage.js';

const ERROR_LENGTH = 300;
/** A run that its user stopped is recorded as an error with no more to say than this. */
const ABORTED = /^(?:(?:this operation|the operation|request) was )?aborted[\W\d]*$/i;

export function isPrompt<Event extends LazyEvent>(event: Event): event is Event & { type: 'message'; role: 'user' } {
  return event.type === 'message' && event.role === 'user' && event.parentToolUseId === undefined && !event.duplicate;
}

/** Work or spend with no prompt before it, as at the start of a trimmed transcript, is a turn too. */
export function beginsTurn(event: LazyEvent, isInTurn: boolean): boolean {
  if (isPrompt(event)) return true;
  if (isInTurn) return false;
  if (event.type === 'usage') return !event.duplicate;
  if (turnFailureIn(event) !== undefined) return true;
  if (event.type !== 'message' || event.role !== 'assistant' || event.duplicate) return false;
  return (
    !event.synthetic ||
    event.stopReason === 'error' ||
    Boolean(event.usage?.cost) ||
    isCall(event.usage) ||
    event.blocks.some(isToolUse)
  );
}

/** Says where in its session each event lies. */
export class TurnCounter {
  /** How many have begun. */
  turns = 0;
  /** The current one's number, or 0 outside any. */
  turn = 0;
  conversation = 1;

  write(event: TranscriptEvent): void {
    if (event.type === 'reset') {
      this.conversation++;
      this.turn = 0;
    } else if (beginsTurn(event, this.turn > 0)) {
      this.turn = ++this.turns;
    }
  }
}

/** How a turn has gone so far. */
export type Course = Pick<TurnEvent, 'outcome' | 'error' | 'durationMs' | 'model' | 'compactions'>;

/** For each event of a turn that is no `duplicate`. `start` is the time of its first. */
export function noteCourse(turn: Course, start: number | undefined, event: LazyEvent): void {
  const failure = turnFailureIn(event);
  if (failure !== undefined) {
    if (turn.outcome !== 'aborted') fail(turn, failure);
    extend(turn, start, timeOf(event.timestamp));
  } else if (event.type === 'message' && event.role === 'assistant') {
    noteReply(turn, start, event);
  } else if (event.type === 'tool_result') {
    extend(turn, start, timeOf(event.timestamp));
  } else if (event.type === 'compaction' && event.parentToolUseId === undefined) {
    turn.compactions++;
  }
}

function noteReply(turn: Course, start: number | undefined, reply: LazyMessage): void {
  // A note or a mirror can be added hours after the turn has ended.
  if (reply.synthetic && turn.outcome !== 'unfinished') return;
  extend(turn, start, timeOf(reply.timestamp));
  // A sub-agent has its own context, and its reply does not end the turn.
  if (reply.parentToolUseId !== undefined) return;
  if (!reply.synthetic) turn.model = reply.model ?? turn.model;
  if (reply.stopReason === 'error') return fail(turn, reply.errorMessage ?? '');
  const goesOn = reply.stopReason === 'toolUse' || reply.blocks.some(isToolUse);
  turn.outcome = reply.stopReason === 'aborted' ? 'aborted' : goesOn ? 'unfinished' : 'done';
  turn.error = undefined;
}

function isToolUse({ type }: LazyBlock): boolean {
  return type === 'tool_use';
}

export function extend(turn: Course, start: number | undefined, time: number | undefined): void {
  if (start !== undefined && time !== undefined && time - start > turn.durationMs) turn.durationMs = time - start;
}

function fail(turn: Course, error: string): void {
  const isAborted = ABORTED.test(error);
  turn.outcome = isAborted ? 'aborted' : 'error';
  turn.error = isAborted ? undefined : clip(reasonIn(error), ERROR_LENGTH) || turn.error;
}

/** A provider's error is often a status and a JSON body, of which only the message is worth reading. */
function reasonIn(error: string): string {
  const start = error.indexOf('{');
  const body = start < 0 ? undefined : asObject(tryParse(error.slice(start)));
  const message = asText(asObject(body?.error)?.message) ?? asText(body?.message);
  return message === undefined ? error : error.slice(0, start) + message;
}

export function countTool(turn: Pick<TurnEvent, 'toolCalls' | 'tools'>, name: string): void {
  turn.toolCalls++;
  const tool = turn.tools.find((other) => other.name === name);
  if (tool) tool.calls++;
  else turn.tools.push({ name, calls: 1 });
}
