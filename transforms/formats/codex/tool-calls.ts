// Joins the records of a tool call into one call and one result, which has failed if any of them says so.
//
// | A call that | Is stored as |
// | --- | --- |
// | The model makes | An item, its output, and often a run before or after that |
// | A script makes | Only a run |
// | The server makes while it replies | An item with no output, and a run before or after it |
import { project } from '../../fields/project.js';
import { isSameText, startsWith, stringOf, type Text } from '../../fields/span.js';
import { newMessage, newResult, type LazyEvent, type LazyMessage, type LazyResult } from '../../lazy-events.js';
import { readTime } from '../../rules/time.js';
import { stamp, type Reading } from '../format.js';
import { RUN, SEARCH, type Payload, type Run } from './fields.js';
import { decodeOutput, detailsOf, refusedPatchIn, SCRIPT_CALL, statesOutcome } from './outputs.js';
import type { Replies } from './replies.js';
import { describeRun, diffOf, hasFailed, isFailedStatus, RUN_EVENTS, runTypeOf, type RunCall } from './runs.js';
import type { CodexState } from './state.js';

/** The line that is being decoded. */
export interface Place {
  id(): string;
  time(): number | undefined;
}

/** More calls than one reply makes. */
const MAX_NOTES = 64;

const HOSTED_ITEMS = new Map<unknown, string>([
  ['web_search_call', 'WebSearch'],
  ['image_generation_call', 'ImageGeneration'],
]);
/** Codex's own tools for these have the same legacy events. Only the ids tell the server's from them. */
const HOSTED_ID = /^(?:ws|ig)_/;

export class ToolCalls {
  readonly #state: CodexState;
  readonly #replies: Replies;
  readonly #reading: Reading;
  readonly #place: Place;

  /** Works on `state` in place. */
  constructor(state: CodexState, replies: Replies, reading: Reading, place: Place) {
    this.#state = state;
    this.#replies = replies;
    this.#reading = reading;
    this.#place = place;
  }

  beginTurn(): void {
    this.#state.ended = this.#state.hosted = undefined;
  }

  /** For an item that is a block of a reply. */
  noteCall({ call_id: id, status }: Payload): void {
    if (id !== undefined && isFailedStatus(status)) this.#noteEnd(id, true);
  }

  /** Returns whether the item is a call that the server made, or its output. */
  addHostedItem(item: Payload): boolean {
    const type = HOSTED_ITEMS.get(item.type);
    if (type) {
      this.#addHosted({ type, id: item.id, status: item.status, self: item.self }, 'item');
    } else if (item.type === 'tool_search_call') {
      const id = this.#place.id();
      const call = { name: 'tool_search', input: item.arguments ?? {}, blocks: [] };
      remember((this.#state.hosted ??= []), { id, type: item.type, storedAs: 'item' });
      this.#replies.putHosted([this.#callOf(id, call, this.#place.time())]);
    } else if (item.type === 'tool_search_output' && item.call_id === undefined) {
      const result = this.#resultOf(item, undefined);
      result.toolUseId = take(this.#state.hosted, (call) => call.type === 'tool_search_call')?.id;
      this.#replies.putHosted([result]);
    } else {
      return false;
    }
    return true;
  }

  addOutput(item: Payload): void {
    const { diffs, ended, isBare } = this.#state;
    const isOwn = ({ callId }: { callId: string }): boolean => isSameText(callId, item.call_id);
    const result = this.#resultOf(item, take(diffs, isOwn)?.diff);
    const end = take(ended, isOwn);
    if (end?.isError) result.isError = true;
    const refused = refusedPatchIn(result);
    if (refused) this.#addRun(refused);
    if (!end && !isBare && item.call_id !== undefined && !statesOutcome(result)) this.#replies.expectRun(item.call_id);
    this.#replies.putOutput(result);
  }

  /** Returns whether the event is a run. */
  addEvent(event: Payload): boolean {
    const type = RUN_EVENTS.get(event.type);
    if (type === undefined) return false;
    const { call_id: id = '', status, exit_code } = event;
    // These are many and large, so they are not scanned again unless they must be.
    const isBrief = type === 'CommandExecution' && !startsWith(id, SCRIPT_CALL);
    const run = isBrief ? { type, id, status, exit_code } : { ...project(RUN, event.self), type, id };
    if (isHostedType(type) && HOSTED_ID.test(stringOf(id))) this.#addHosted(run, 'event');
    else this.#addRun(run);
    return true;
  }

  /** Returns whether the item of an `item_completed` is a run. */
  addCompleted(item: Run): boolean {
    const type = runTypeOf(item);
    if (!type) return false;
    if (isHostedType(item.type) && !startsWith(item.id ?? '', SCRIPT_CALL)) this.#addHosted(item, 'event');
    else this.#addRun(type === item.type ? item : { ...item, type });
    return true;
  }

  #addRun(run: Run): void {
    const { id = '', duration } = run;
    if (startsWith(id, SCRIPT_CALL)) {
      // Only its end has a line.
      const began = (this.#place.time() ?? 0) - Math.round((duration?.secs ?? 0) * 1e3 + (duration?.nanos ?? 0) / 1e6);
      return this.#replies.putScripted(this.#eventsOf(id, run, began > 0 ? readTime(began) : undefined, 'exec'));
    }
    const isError = hasFailed(run);
    if (this.#replies.noteRun(id, isError)) return;
    const diff = diffOf(run, this.#reading);
    if (diff !== undefined) remember(this.#state.diffs, { callId: stringOf(id), diff });
    if (isError || run.type !== 'CommandExecution') this.#noteEnd(id, isError);
  }

  #noteEnd(id: Text, isError: boolean): void {
    const ended = (this.#state.ended ??= []);
    const earlier = take(ended, ({ callId }) => isSameText(callId, id));
    remember(ended, { callId: stringOf(id), isError: isError || earlier?.isError === true });
  }

  /** The first of its two records gives the call. Most releases store the item with no id, so order pairs them. */
  #addHosted(run: Run, storedAs: 'item' | 'event'): void {
    const { type = '' } = run;
    const hosted = (this.#state.hosted ??= []);
    const storedId = stringOf(run.id) || undefined;
    const isOther = (call: (typeof hosted)[number]): boolean => call.type === type && call.storedAs !== storedAs;
    const first = take(hosted, (call) => isOther(call) && call.id === storedId) ?? take(hosted, isOther);
    if (first) return void this.#replies.noteRun(first.id, hasFailed(run));

    const id = storedId ?? this.#place.id();
    remember(hosted, { id, type, storedAs });
    if (isBilledSearch(run)) this.#state.webSearches = (this.#state.webSearches ?? 0) + 1;
    this.#replies.putHosted(this.#eventsOf(id, run, this.#place.time()), id);
  }

  #eventsOf(id: Text, run: Run, began: number | undefined, wrapper?: string): LazyEvent[] {
    const call = describeRun(run, this.#reading.imageData);
    const result = newResult(id, hasFailed(run), call.blocks, detailsOf(run.exit_code, diffOf(run, this.#reading)));
    result.id = `${stringOf(id)}:result`;
    result.timestamp = stamp(this.#place.time(), this.#reading);
    return [this.#callOf(id, call, began, wrapper), result];
  }

  #callOf(id: Text, { name, input }: RunCall, time: number | undefined, wrapper?: string): LazyMessage {
    const call = newMessage('assistant', [
      wrapper ? { type: 'tool_use', id, name, input, wrapper } : { type: 'tool_use', id, name, input },
    ]);
    call.id = id;
    call.timestamp = stamp(time, this.#reading);
    call.stopReason = 'toolUse';
    call.synthetic = true;
    return call;
  }

  #resultOf(item: Payload, diff: string | undefined): LazyResult {
    const result = decodeOutput(item, diff, this.#reading.imageData);
    result.id = this.#place.id();
    result.timestamp = stamp(this.#place.time(), this.#reading);
    result.isError ||= isFailedStatus(item.status);
    return result;
  }
}

function isHostedType(type: string | undefined): boolean {
  return type === 'WebSearch' || type === 'ImageGeneration';
}

/** Opening a page, or finding words in one, is free. */
function isBilledSearch(run: Run): boolean {
  if (run.type !== 'WebSearch' || hasFailed(run)) return false;
  return (project(SEARCH, run.self).action?.type ?? 'search') === 'search';
}

function remember<Note>(notes: Note[], note: Note): void {
  if (notes.push(note) > MAX_NOTES) notes.shift();
}

function take<Note>(notes: Note[] | undefined, matches: (note: Note) => boolean): Note | undefined {
  const at = notes?.findIndex(matches) ?? -1;
  return at < 0 ? undefined : notes!.splice(at, 1)[0];
}
