// The requests whose own tokens are known, from a record in the log or a row of the database. Newer releases write
// both, and neither names its reply, so each waits here for the next reply of its agent.
import { tokensIn } from './spend.js';
import type { Request, RequestsState, Spend } from './state.js';

/** A request's row and its record are written well within this of each other. */
const LAG_MS = 5000;
const MAX_RECORDED = 16;

export class Requests {
  readonly #state: RequestsState;

  /** Works on `state` in place. */
  constructor(state: RequestsState) {
    this.#state = state;
  }

  /** Whether the row is that of a record which came before it. Each record answers so once. */
  wasRecorded(row: Request): boolean {
    const { recorded } = this.#state;
    const at = recorded.findIndex((spend) => isSameRequest(spend, row.spend));
    return at >= 0 && recorded.splice(at, 1).length > 0;
  }

  addRecord(record: Request): void {
    this.dropRowOf(record.spend, record.time);
    this.add(record);
  }

  /** For a request that the log records itself. */
  dropRowOf(spend: Spend, time: number): void {
    const { waiting, recorded } = this.#state;
    const near = waiting.slice(0, this.#countUntil(time + LAG_MS));
    const at = near.findIndex((other) => other.isRow && isSameRequest(spend, other.spend));
    if (at >= 0) waiting.splice(at, 1);
    else if (recorded.push(spend) > MAX_RECORDED) recorded.shift();
  }

  /** The latest, since any before it was answered by no reply that the log still has. */
  takeForReply(parent: string | undefined, time: number): Request | undefined {
    const { waiting } = this.#state;
    for (let at = this.#countUntil(time) - 1; at >= 0; at--) {
      if (waiting[at]!.parent === parent && !waiting[at]!.isCompaction) return waiting.splice(at, 1)[0];
    }
    return undefined;
  }

  /** Those that no reply will take, such as the rows of a turn that was rewound. */
  takeUntil(time: number): Request[] {
    return this.#state.waiting.splice(0, this.#countUntil(time));
  }

  add(request: Request): void {
    const { waiting } = this.#state;
    if (request.time >= (waiting.at(-1)?.time ?? 0)) waiting.push(request);
    else waiting.splice(this.#countUntil(request.time), 0, request);
  }

  #countUntil(time: number): number {
    const { waiting } = this.#state;
    let count = 0;
    while (count < waiting.length && waiting[count]!.time <= time) count++;
    return count;
  }
}

/** A call's time as its copies are known by. A row and its record differ by a millisecond or so. */
export function ownTimeOf({ time }: Pick<Request, 'time'>): number | undefined {
  return time - (time % 1000) || undefined;
}

function isSameRequest(a: Spend, b: Spend): boolean {
  return a.output === b.output && tokensIn(a) === tokensIn(b);
}
