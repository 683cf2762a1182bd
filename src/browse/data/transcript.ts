// An open session. Its events are spooled, and only what it takes to find one is kept in memory.
import type { ToolResultEvent, TranscriptEvent } from '../../../transforms/events.js';
import { isoTime, readTime } from '../../../transforms/rules/time.js';
import { ToolPairing } from '../../../transforms/rules/tool-pairing.js';
import { Tree } from '../../../transforms/rules/tree.js';
import { describeMarker, isHidden } from '../../render/event-wording.js';
import { RepeatFolder } from '../../render/folding.js';
import type { ViewEvent } from '../../render/view.js';
import type { Batch } from './collection.js';
import { Spool } from './spool.js';

/** `repeat` is the line that stands for a message which repeats an earlier one. */
export type ShownEvent = ViewEvent & { repeat?: string | undefined };

/** What the reader selects: an event, and for a message the results of its calls, by the index of their blocks. */
export interface Item {
  event: ShownEvent;
  results: Map<number, ToolResultEvent>;
}

/** An entry of the session, by its id, or else by its time. */
export interface Place {
  id?: string | undefined;
  timestamp?: string | undefined;
}

type Call = [message: number, block: number];

const NOT_SHOWN = -1;

/** Events are numbered from 0, and an item goes by the number of its event. */
export class Transcript {
  size = 0;
  isOnlyEnd = false;
  readonly #events = new Spool<ShownEvent>();
  readonly #repeats = new RepeatFolder();
  readonly #tree = new Tree();
  readonly #pairing = new ToolPairing<Call>();
  /** By event: the item that shows it, and for a result the block that called for it. */
  readonly #items: number[] = [];
  readonly #blocks: number[] = [];
  /** A message's latest result, and each result's forerunner. */
  readonly #earlierResults: number[] = [];
  readonly #ids: (string | undefined)[] = [];
  readonly #times: number[] = [];
  /** Shown whatever the active branch is: diagnostics, and each earlier conversation as it stood at its end. */
  readonly #alwaysShown: number[] = [];
  /** Where each conversation begins. */
  readonly #starts = [0];

  add({ events, isOnlyEnd = false, isProvisional }: Batch): void {
    this.isOnlyEnd = isOnlyEnd;
    this.#dropProvisional();
    // Provisional events must leave the tree and the open calls as they were.
    const pairing = isProvisional ? new ToolPairing<Call>() : this.#pairing;
    for (const event of events) {
      const number = this.size++;
      if (!isProvisional) this.#place(event, number);
      const call = pairing.follow(event, (_call, _message, block) => [number, block]);
      const mayAnswerEarlier = isProvisional && event.type === 'tool_result';
      this.#store(event, number, call ?? (mayAnswerEarlier ? this.#pairing.peek(event.toolUseId ?? '') : undefined));
    }
  }

  /** The items of the active branch, or all of them; of one conversation, or of all. */
  items(withAbandoned: boolean, conversation?: number): Int32Array {
    const isKept = new Uint8Array(this.size).fill(1, withAbandoned ? 0 : this.#tree.size);
    for (const number of this.#tree.fromTip()) isKept[number] = 1;
    for (const number of this.#alwaysShown) isKept[number] = 1;
    const items = new Int32Array(this.size);
    let count = 0;
    const [start = 0, end = this.size] = conversation === undefined ? [] : this.#starts.slice(conversation - 1);
    for (let number = start; number < end; number++) {
      if (isKept[number] && this.#items[number] === number) items[count++] = number;
    }
    return items.subarray(0, count);
  }

  item(number: number): Item {
    const results = new Map<number, ToolResultEvent>();
    for (let at = this.#earlierResults[number]!; at > number; at = this.#earlierResults[at]!) {
      results.set(this.#blocks[at]!, this.#events.get(at) as ToolResultEvent);
    }
    return { event: this.#events.get(number), results };
  }

  /** The item that shows the entry, or the entry's own number if none does. */
  find({ id, timestamp }: Place): number | undefined {
    const number = id === undefined ? this.#times.indexOf(readTime(timestamp) ?? Number.NaN) : this.#ids.indexOf(id);
    if (number < 0) return undefined;
    return this.#items[number] === NOT_SHOWN ? number : this.#items[number];
  }

  /** Counts from 1. */
  conversationOf(number: number): number {
    return this.#starts.findLastIndex((start) => start <= number) + 1;
  }

  placeOf(number: number): Place {
    return { id: this.#ids[number], timestamp: isoTime(this.#times[number] || undefined) };
  }

  close(): void {
    this.#events.close();
  }

  /** A reset may begin a new root, which would hide all before it. */
  #endConversation(end: number): void {
    for (const number of this.#tree.fromTip()) {
      if (number < this.#starts.at(-1)!) break;
      this.#alwaysShown.push(number);
    }
    this.#starts.push(end);
  }

  /** Those past the end of the tree. */
  #dropProvisional(): void {
    while (this.size > this.#tree.size) {
      const item = this.#items[--this.size]!;
      if (item !== NOT_SHOWN && item !== this.size) this.#earlierResults[item] = this.#earlierResults[this.size]!;
    }
    this.#ids.length = this.#times.length = this.size;
  }

  #place(event: TranscriptEvent, number: number): void {
    if (event.type === 'reset') this.#endConversation(number);
    if (event.type === 'diagnostic') this.#alwaysShown.push(number);
    const isEntry = event.type !== 'session' && event.type !== 'diagnostic';
    this.#tree.add(isEntry ? event : { type: 'unknown' });
  }

  #store(event: TranscriptEvent, number: number, call: Call | undefined): void {
    const [message, block = 0] = call ?? [];
    this.#blocks[number] = block;
    this.#earlierResults[number] = message === undefined ? NOT_SHOWN : this.#earlierResults[message]!;
    if (message !== undefined) this.#earlierResults[message] = number;
    this.#items[number] = message ?? (isShown(event) ? number : NOT_SHOWN);
    this.#ids[number] = event.id;
    this.#times[number] = readTime(event.timestamp) ?? Number.NaN;
    const repeat = event.type === 'message' && !isHidden(event) ? this.#repeats.fold(event) : undefined;
    this.#events.set(number, repeat ? { ...event, repeat } : event);
  }
}

function isShown(event: TranscriptEvent): boolean {
  if (event.type === 'message') return !isHidden(event);
  if (event.type === 'custom_message') return event.display !== false;
  return event.type === 'tool_result' || event.type === 'diagnostic' || describeMarker(event) !== undefined;
}
