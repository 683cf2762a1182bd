// A family is the transcripts whose figures can depend on one another: those of one session, those that may hold copies
// of one call, and a log with its parent. It may take in too many, but never too few.
import { hashText } from '../../../transforms/rules/hash.js';
import { Call } from '../../scan/tables/call-rows.js';
import type { SourceTables } from '../../scan/tables/source-tables.js';
import { namedParentOf, partsOf, type Scanned } from '../../parts/copies.js';
import type { StoredSession } from './stored-session.js';

const SLOTS_PER_KEY = 1.5;
/** Room for the calls that are appended later. */
const SPARE_KEYS = 50_000;

/** Transcripts go by their index in `scanned`. */
export class Families {
  /** Each family is a ring, in which a transcript points to the next. */
  readonly #next: Int32Array;
  readonly #family: Int32Array;
  /** An open-addressed table from a key to the first transcript that had it. A `Map` takes several times the memory. */
  readonly #keys: Float64Array;
  readonly #holders: Int32Array;
  #room: number;

  constructor(scanned: Scanned[], sessions: StoredSession[]) {
    this.#next = Int32Array.from(scanned.keys());
    this.#family = this.#next.slice();
    this.#room = scanned.reduce(
      (sum, { tables }) => sum + 2 * (tables.head.calls + tables.sessions.length),
      SPARE_KEYS,
    );
    this.#keys = new Float64Array(Math.ceil(this.#room * SLOTS_PER_KEY));
    this.#holders = new Int32Array(this.#keys.length);
    scanned.forEach((one, index) => this.add(index, one));
    const indexes = new Map(scanned.map(({ transcript }, index) => [transcript.source, index]));
    for (const { copies } of sessions) {
      for (const { ref } of copies) this.#join(indexes.get(copies[0].ref.source)!, indexes.get(ref.source)!);
    }
  }

  /** Notes what a transcript holds beyond its `earlier` tables. Returns false once the table is full. */
  add(index: number, scanned: Scanned, earlier?: SourceTables): boolean {
    const { transcript, tables } = scanned;
    const call = new Call();
    const [{ hashes, responses }, knownHashes, knownResponses] = [tables, earlier?.hashes, earlier?.responses];
    for (let row = 0; row < hashes.length; row++) {
      if (hashes[row] !== 0 && hashes[row] === knownHashes?.[row] && responses[row] === knownResponses![row]) continue;
      const { response, callTime, input, cacheRead, cacheWrite } = call.read(tables.calls, row);
      if (response !== 0) this.#claim(response, index);
      // Without the output, which one copy can have as a placeholder.
      if (callTime) this.#claim(callTime * 1024 + ((input * 31 + cacheRead * 7 + cacheWrite) % 1021), index);
    }
    for (const part of transcript.app.linker ? [] : partsOf(scanned)) {
      for (const id of [part.id, namedParentOf([part])]) if (id !== undefined) this.#claim(hashText(id), index);
    }
    return this.#room > 0;
  }

  membersOf(index: number): number[] {
    const members = [index];
    for (let at = this.#next[index]!; at !== index; at = this.#next[at]!) members.push(at);
    return members;
  }

  #claim(key: number, index: number): void {
    const keys = this.#keys;
    let slot = (Math.imul((key | 0) ^ (key / 2 ** 32), 0x9e3779b1) >>> 1) % keys.length;
    while (keys[slot] !== 0 && keys[slot] !== key) slot = (slot + 1) % keys.length;
    if (keys[slot] !== 0) return this.#join(this.#holders[slot]!, index);
    if (this.#room-- <= 0) return;
    keys[slot] = key;
    this.#holders[slot] = index;
  }

  #join(a: number, b: number): void {
    if (this.#family[a] === this.#family[b]) return;
    for (const member of this.membersOf(b)) this.#family[member] = this.#family[a]!;
    [this.#next[a], this.#next[b]] = [this.#next[b]!, this.#next[a]!];
  }
}
