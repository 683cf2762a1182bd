// What the index holds of one source: a head that every command reads, and tables that load when needed.
import { crc32 } from 'node:zlib';
import type { LimitReading } from '../../../transforms/rules/limits.js';
import type { SessionFacts } from '../../../transforms/rules/session-facts.js';
import type { CallModel } from './call-rows.js';
import type { PackedSums } from './call-sums.js';
import type { Fault } from './faults.js';
import type { NativeLinks } from './native-links.js';
import type { UnknownTally } from './unknown-types.js';

/** The part of a session between resets. */
export interface ConversationHead {
  /** From its own first prompt. */
  title: string | undefined;
  /** The earliest and latest time of an entry. */
  first: number | undefined;
  last: number | undefined;
  messages: number;
}

export interface SessionHead extends NativeLinks {
  facts: SessionFacts;
  first: number | undefined;
  last: number | undefined;
  messages: number;
  /** Only where there was a reset. */
  conversations?: ConversationHead[] | undefined;
  /** The model of the last real reply. */
  lastModel: string | undefined;
  /** The latest reading of each of the plan's limits. */
  limits?: LimitReading[] | undefined;
  /** Its first row in each table. Its rows end where the next session's begin. */
  firstCall: number;
  firstTool: number;
  firstTurn: number;
  sums: PackedSums;
}

/** Plain JSON. */
export interface Head {
  /** It is a file of clawparse's own events, whose sessions are sources of their own. */
  holdsEvents?: true | undefined;
  /** One, unless files were joined. None where the source holds no transcript. */
  sessions: SessionHead[];
  models: CallModel[];
  /** How many rows its table of model calls has. */
  calls: number;
  /** How many lines were lost, and the first of them. */
  damage?: { count: number; line: number; message: string } | undefined;
  /** The records that were not understood. */
  unknown?: UnknownTally[] | undefined;
  /** What a source with no transcript seems to be. */
  foreign?: string | undefined;
  /** Some of its text is not stored as it is, so a search has to decode all of it. */
  isEncoded?: true | undefined;
  /** Lines depend on earlier ones without showing it, so a reader cannot skip any. */
  isSequential?: true | undefined;
}

/** The non-numeric data, which is seldom needed. Plain JSON. */
export interface Notes {
  /** This and the next have one item for each turn. */
  promptIds: (string | null)[];
  errors: (string | null)[];
  faults: [session: number, fault: Fault][];
  /** Lines of a plain file at which a reader can begin, in order. */
  marks: [line: number, offset: number][];
}

/**
 * A body is its front and then these, each a multiple of 8 bytes long. The front is 32-bit words: for each section where
 * it ends and its CRC-32, then for each call its two hashes. `ids` and `resume` are empty unless a scan can resume.
 */
const SECTIONS = ['calls', 'tools', 'turns', 'names', 'notes', 'ids', 'resume'] as const;
const CONTENTS_WORDS = SECTIONS.length * 2;

type Section = (typeof SECTIONS)[number];

/** The tables, serialized for another thread or for the index's file. */
export interface PackedTables {
  /** The JSON of a `Head`. */
  head: string;
  body: Uint8Array;
}

/** Where bodies are kept: in memory, or in the index's file. */
export interface Bodies {
  /** The bytes keep their alignment. With their checksum, it throws unless they match. */
  read(start: number, end: number, checksum?: number): Uint8Array;
}

export function packTables(
  head: Head,
  hashes: Uint32Array,
  sections: Record<Section, Float64Array | string>,
): PackedTables {
  const sizes = SECTIONS.map((name) => Math.ceil(Buffer.byteLength(sections[name]) / 8) * 8);
  let end = (CONTENTS_WORDS + hashes.length) * 4;
  const body = Buffer.allocUnsafeSlow(sizes.reduce((sum, size) => sum + size, end));
  const front = new Uint32Array(body.buffer, 0, end / 4);
  front.set(hashes, CONTENTS_WORDS);
  SECTIONS.forEach((name, at) => {
    const part = sections[name];
    const bytes = new Uint8Array(body.buffer, end, sizes[at]);
    if (typeof part !== 'string') new Float64Array(body.buffer, end, part.length).set(part);
    else if (part !== '') bytes.fill(0x20, body.write(part, end));
    front[at * 2] = end += bytes.length;
    front[at * 2 + 1] = checksumOf(bytes);
  });
  return { head: JSON.stringify(head), body };
}

export function unpackTables({ head, body }: PackedTables): SourceTables {
  const front = new Uint32Array(body.buffer, body.byteOffset, body.length / 4);
  return new SourceTables(JSON.parse(head) as Head, front, 0, inMemory(body), 0, head);
}

export function frontWordsOf({ calls }: Head): number {
  return CONTENTS_WORDS + calls * 2;
}

function inMemory(body: Uint8Array): Bodies {
  return { read: (start, end) => body.subarray(start, end) };
}

export function checksumOf(bytes: Uint8Array): number {
  return bytes.length > 0 ? crc32(bytes) : 0;
}

/** See memory-limit.ts. */
export interface MemoryLimit {
  /** Takes tables that were just scanned. */
  keep(packed: PackedTables): SourceTables;
  /** Calls `unload` once enough other tables of calls have been loaded. */
  noteLoaded(unload: () => void): void;
  /** This many bytes are about to be read from the disk. */
  noteRead(bytes: number): void;
}

export class SourceTables {
  static memoryLimit: MemoryLimit | undefined;

  readonly head: Head;
  readonly sessions: SessionHead[];
  readonly models: CallModel[];
  /** The tables as scanned, before any `withCalls`. */
  readonly original: SourceTables = this;
  readonly #words: Uint32Array;
  readonly #front: number;
  readonly #bodies: Bodies;
  readonly #start: number;
  readonly #json: string | undefined;
  /** Set when `#words` holds only the table of contents, so that the hashes are read from the body. */
  #frontChecksum: number | undefined;
  #hashes: Uint32Array | undefined;
  #calls: Float64Array | undefined;
  #names: string[] | undefined;
  #shared: Partial<Record<Section, unknown>> | undefined;

  /** `front` is the offset of its front in `words`, and `start` that of its body in `bodies`. */
  constructor(head: Head, words: Uint32Array, front: number, bodies: Bodies, start: number, json?: string) {
    this.head = head;
    this.sessions = head.sessions;
    this.models = head.models;
    this.#words = words;
    this.#front = front;
    this.#bodies = bodies;
    this.#start = start;
    this.#json = json;
  }

  get frontWords(): number {
    return frontWordsOf(this.head);
  }

  get bodyBytes(): number {
    return this.#endOf(SECTIONS.length - 1);
  }

  get headJson(): string {
    return this.#json ?? JSON.stringify(this.head);
  }

  get body(): Uint8Array {
    return this.#read(0, this.bodyBytes);
  }

  get front(): Uint32Array {
    if (this.#frontChecksum === undefined) return this.#words.subarray(this.#front, this.#front + this.frontWords);
    const { buffer, byteOffset } = this.#read(0, this.frontWords * 4, this.#frontChecksum);
    return new Uint32Array(buffer, byteOffset, this.frontWords);
  }

  /** For each call, a hash of its time and counts, by which repeats are found. */
  get hashes(): Uint32Array {
    return this.#hashes ?? this.#hashesFrom(CONTENTS_WORDS);
  }

  /** For each call, a hash of its response's id, or 0. */
  get responses(): Uint32Array {
    return this.#hashesFrom(CONTENTS_WORDS + this.head.calls);
  }

  get calls(): Float64Array {
    return (this.#calls ??= this.#loadCalls());
  }

  /** The names of tools, and of the models of turns. */
  get names(): string[] {
    return (this.#names ??= this.#parse('names') as string[]);
  }

  /** This and those below are read anew each time, unless several sessions will each ask for them. */
  get tools(): Float64Array {
    return this.#once('tools', () => this.#numbers('tools'));
  }

  get turns(): Float64Array {
    return this.#once('turns', () => this.#numbers('turns'));
  }

  get ids(): Float64Array {
    return this.#numbers('ids');
  }

  get notes(): Notes {
    return this.#once('notes', () => this.#parse('notes') as Notes);
  }

  get resume(): unknown {
    return this.#parse('resume');
  }

  get canResume(): boolean {
    return this.bodyBytes > this.#endOf(SECTIONS.length - 2);
  }

  /** A copy with these calls in place of its own. */
  withCalls(calls: Float64Array, hashes: Uint32Array): SourceTables {
    const tables = new SourceTables(this.head, this.#words, this.#front, this.#bodies, this.#start);
    tables.#calls = calls;
    tables.#hashes = hashes;
    tables.#frontChecksum = this.#frontChecksum;
    return Object.assign(tables, { original: this.original });
  }

  /** A copy with none of its body in memory, not even its hashes. */
  storedIn(bodies: Bodies, start: number): SourceTables {
    const { front } = this;
    const tables = new SourceTables(this.head, front.slice(0, CONTENTS_WORDS), 0, bodies, start);
    tables.#frontChecksum = crc32(front);
    return tables;
  }

  /** A copy with its body in memory, so that the file can be closed. Throws if that is damaged. */
  loaded(): SourceTables {
    const tables = new SourceTables(this.head, this.#words, this.#front, inMemory(this.body), 0);
    const isWhole = SECTIONS.every(
      (section, at) => checksumOf(tables.#bytes(section)) === this.#words[this.#front + at * 2 + 1],
    );
    if (!isWhole) throw new Error('The index is damaged.');
    return tables;
  }

  pack(): PackedTables {
    return { head: this.headJson, body: this.body };
  }

  #hashesFrom(word: number): Uint32Array {
    const { calls } = this.head;
    if (this.#frontChecksum !== undefined) return this.front.slice(word, word + calls);
    return this.#words.subarray(this.#front + word, this.#front + word + calls);
  }

  #loadCalls(): Float64Array {
    SourceTables.memoryLimit?.noteLoaded(() => (this.#calls = undefined));
    return this.#numbers('calls');
  }

  #once<Value>(section: Section, read: () => Value): Value {
    return this.sessions.length > 1 ? (((this.#shared ??= {})[section] ??= read()) as Value) : read();
  }

  #endOf(section: number): number {
    return section < 0 ? this.frontWords * 4 : this.#words[this.#front + section * 2]!;
  }

  #bytes(section: Section): Uint8Array {
    const at = SECTIONS.indexOf(section);
    return this.#read(this.#endOf(at - 1), this.#endOf(at), this.#words[this.#front + at * 2 + 1]);
  }

  #read(from: number, end: number, checksum?: number): Uint8Array {
    SourceTables.memoryLimit?.noteRead(end - from);
    return this.#bodies.read(this.#start + from, this.#start + end, checksum);
  }

  #numbers(section: Section): Float64Array {
    const { buffer, byteOffset, length } = this.#bytes(section);
    return new Float64Array(buffer, byteOffset, length / 8);
  }

  #parse(section: Section): unknown {
    const { buffer, byteOffset, length } = this.#bytes(section);
    return JSON.parse(Buffer.from(buffer, byteOffset, length).toString());
  }
}
