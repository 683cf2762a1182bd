// The ids of rows. Each is a hash of what the logs say, never of a path or a row's place, so it is the same on any
// machine and after any move. Users keep them in their databases, so what goes into one must not change.
import { hash } from 'node:crypto';
import { DAY_MS } from '../../../transforms/rules/time.js';
import { KINDS, type Call, type CallModel } from '../../scan/tables/call-rows.js';
import type { SessionTurns, TurnRow } from '../../store/ownership/turns.js';

/** 128 bits. The index's own hashes have 53, and two among ten million of those are equal one time in 200. */
const ID_LENGTH = 32;

/** Every call and tool call of the session must be given, in order, whether or not a filter lets it pass. */
export class SessionIds {
  readonly #sessionId: string;
  readonly #turns = new Map<TurnRow, string>();
  readonly #counts = new Map<string, number>();
  readonly #listed: TurnRow[];

  constructor({ stored, listed }: SessionTurns) {
    this.#sessionId = stored.label.id;
    this.#listed = listed;
  }

  /** By its time, since a trim changes its number. A fork can continue its parent's turn, so by its session too. */
  ofTurn(turn: TurnRow): string {
    if (this.#turns.size === 0) for (const listed of this.#listed) this.#addTurn(listed);
    return this.#turns.get(turn) ?? this.#addTurn(turn);
  }

  /** Its identity, as in counting. That names no session, so a call keeps its id when a fork is left to hold it. */
  keyOfCall(call: Call, { provider = '', model = '' }: CallModel): string {
    const { callTime, response, input, cacheRead, cacheWrite, kind } = call;
    const isPlain = callTime !== undefined && (kind === KINDS.call || kind === KINDS.sideCall);
    // A reply that is still being written can have a placeholder for its output. Its response id stands in.
    const mayGrow = isPlain && response !== 0;
    const counts = `${input} ${mayGrow ? '' : call.output} ${cacheRead} ${cacheWrite}`;
    const spend = call.isCall ? '' : ` ${call.cost ?? 0}`;
    const key = `call ${callTime ?? this.#sessionId} ${response} ${counts}${spend}\n${provider}\n${model}`;
    return isPlain && !mayGrow ? key : this.#numbered(key);
  }

  /** `identity` is negative for one with no time. Its day adds bits to that, and stays as its reply's time moves on. */
  keyOfToolCall(identity: number, time: number): string {
    return identity > 0
      ? `tool ${Math.floor(time / DAY_MS)} ${identity}`
      : this.#numbered(`tool ${this.#sessionId} ${identity}`);
  }

  #addTurn(turn: TurnRow): string {
    const place = turn.part ? (turn.time ?? 0) : `unprompted ${turn.number}`;
    const id = idOf(this.#numbered(`turn ${this.#sessionId} ${place}`));
    this.#turns.set(turn, id);
    return id;
  }

  /** Rows that nothing else tells apart go by their order. */
  #numbered(key: string): string {
    const earlier = this.#counts.get(key) ?? 0;
    this.#counts.set(key, earlier + 1);
    return earlier === 0 ? key : `${key}\n${earlier}`;
  }
}

export function idOf(key: string): string {
  return hash('sha256', key).slice(0, ID_LENGTH);
}
