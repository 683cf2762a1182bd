// The one rule for where a turn begins and how it ended. A turn is a prompt and all that follows, up to the next prompt
// or a reset. A run that fails before it stores a prompt is a turn too.
import type { TranscriptEvent, TurnEvent } from '../events.js';
import { stringOf } from '../fields/span.js';
import { conventions, type RunFailure } from '../formats/conventions.js';
import { asObject, asText, tryParse } from '../json-fields.js';
import type { LazyBlock, LazyEvent, LazyMessage } from '../lazy-events.js';
import { clip } from './clip.js';
import { timeOf } from './time.js';
import { isCall } from './usage.js';

const ERROR_LENGTH = 300;
/** A run that its user stopped is recorded as an error with no more to say than this. */
const ABORTED = /^(?:(?:this operation|the operation|request) was )?aborted[\W\d]*$/i;

/** A run records its failure within moments of its last reply. */
const SAME_RUN_MS = 10_000;

/** The run that a turn is in, as far as its entries say. Plain JSON. */
export interface Run {
  id?: string | undefined;
  /** The time of the reply or failure that ended it, or 0 if that has none. Absent while it goes on. */
  ended?: number | undefined;
  /** It has recorded its final failure. */
  hasFailed?: boolean | undefined;
}

export function newRun(): Run {
  return { id: undefined, ended: undefined, hasFailed: undefined };
}

export function isPrompt<Event extends LazyEvent>(event: Event): event is Event & { type: 'message'; role: 'user' } {
  return event.type === 'message' && event.role === 'user' && event.parentToolUseId === undefined && !event.duplicate;
}

/** Work or spend with no prompt before it, as at the start of a trimmed transcript, is a turn too. */
export function beginsTurn(event: LazyEvent, current: Run | undefined): boolean {
  if (isPrompt(event)) return true;
  if (current) return current.ended !== undefined && isOfAnotherRun(event, current);
  if (event.type === 'usage') return !event.duplicate;
  if (conventions.runFailureIn(event)) return true;
  if (event.type !== 'message' || event.role !== 'assistant' || event.duplicate) return false;
  return (
    !event.synthetic ||
    event.stopReason === 'error' ||
    Boolean(event.usage?.cost) ||
    isCall(event.usage) ||
    event.blocks.some(isToolUse)
  );
}

/** Whether the event is the failure of a later run than the one that ended, or a later run's reply after a failure. */
function isOfAnotherRun(event: LazyEvent, run: Run): boolean {
  const failure = conventions.runFailureIn(event);
  if (failure) return failsAnotherRun(failure, timeOf(event.timestamp), run);
  if (!run.hasFailed || !isOwnReply(event)) return false;
  return run.id !== undefined && event.runId !== undefined && stringOf(event.runId) !== run.id;
}

function failsAnotherRun({ runId, isFinal }: RunFailure, time: number | undefined, run: Run): boolean {
  if (runId !== undefined && run.id !== undefined) return runId !== run.id;
  return isFinal === true && (run.hasFailed === true || (time ?? 0) - (run.ended || Infinity) > SAME_RUN_MS);
}

/** For each event of a turn, after `beginsTurn`. */
export function noteRun(run: Run, event: LazyEvent): void {
  if (isOwnReply(event)) {
    run.ended = goesOn(event) ? undefined : (timeOf(event.timestamp) ?? 0);
    run.id = run.ended === undefined ? undefined : stringOf(event.runId);
    run.hasFailed = undefined;
    return;
  }
  const failure = conventions.runFailureIn(event);
  if (!failure) return;
  run.ended = timeOf(event.timestamp) ?? 0;
  run.id = failure.runId ?? run.id;
  run.hasFailed ||= failure.isFinal;
}

/** Not a sub-agent's, a repeat, or a note that the app wrote. */
function isOwnReply(event: LazyEvent): event is LazyMessage {
  if (event.type !== 'message' || event.role !== 'assistant') return false;
  return event.parentToolUseId === undefined && !event.duplicate && (!event.synthetic || event.stopReason === 'error');
}

function goesOn({ stopReason, blocks }: LazyMessage): boolean {
  return stopReason !== 'error' && stopReason !== 'aborted' && (stopReason === 'toolUse' || blocks.some(isToolUse));
}

/** Whether a reply ends its turn with no words, or with its program's word for silence. Undefined for other events. */
export function isSilentEnd(event: LazyEvent): boolean | undefined {
  if (!isOwnReply(event)) return undefined;
  if (goesOn(event)) return false;
  return event.blocks.every((block) =>
    block.type === 'text' ? !block.text || conventions.meansSilence(block.text) : block.type === 'thinking',
  );
}

/** Whether the entry is all that a failed run left, in place of a reply. */
export function isFinalFailure(event: LazyEvent): boolean {
  return conventions.runFailureIn(event)?.isFinal === true;
}

/** Says where in its session each event lies. */
export class TurnCounter {
  /** How many have begun. */
  turns = 0;
  /** The current one's number, or 0 outside any. */
  turn = 0;
  conversation = 1;
  #run: Run | undefined;

  write(event: TranscriptEvent): void {
    if (event.type === 'reset') {
      this.conversation++;
      this.turn = 0;
      this.#run = undefined;
    } else if (beginsTurn(event, this.#run)) {
      this.turn = ++this.turns;
      this.#run = newRun();
    }
    if (this.#run) noteRun(this.#run, event);
  }
}

/** How a turn has gone so far. */
export type TurnProgress = Pick<TurnEvent, 'outcome' | 'error' | 'durationMs' | 'model' | 'compactions'>;

/** For each event of a turn that is no `duplicate`. `start` is the time of its first. */
export function updateProgress(turn: TurnProgress, start: number | undefined, event: LazyEvent): void {
  const failure = conventions.runFailureIn(event);
  if (failure) {
    if (turn.outcome !== 'aborted') fail(turn, failure.error);
    extend(turn, start, timeOf(event.timestamp));
  } else if (event.type === 'message' && event.role === 'assistant') {
    noteReply(turn, start, event);
  } else if (event.type === 'tool_result') {
    extend(turn, start, timeOf(event.timestamp));
  } else if (event.type === 'compaction' && event.parentToolUseId === undefined) {
    turn.compactions++;
  }
}

function noteReply(turn: TurnProgress, start: number | undefined, reply: LazyMessage): void {
  // A note or a mirror can be added hours after the turn has ended.
  if (reply.synthetic && turn.outcome !== 'unfinished') return;
  extend(turn, start, timeOf(reply.timestamp));
  // A sub-agent has its own context, and its reply does not end the turn.
  if (reply.parentToolUseId !== undefined) return;
  if (!reply.synthetic) turn.model = reply.model ?? turn.model;
  if (reply.stopReason === 'error') return fail(turn, reply.errorMessage ?? '');
  turn.outcome = reply.stopReason === 'aborted' ? 'aborted' : goesOn(reply) ? 'unfinished' : 'done';
  turn.error = undefined;
}

function isToolUse({ type }: LazyBlock): boolean {
  return type === 'tool_use';
}

export function extend(turn: TurnProgress, start: number | undefined, time: number | undefined): void {
  if (start !== undefined && time !== undefined && time - start > turn.durationMs) turn.durationMs = time - start;
}

export function isAbort(error: string): boolean {
  return ABORTED.test(error);
}

function fail(turn: TurnProgress, error: string): void {
  const isAborted = isAbort(error);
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
