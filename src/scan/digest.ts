// A digest is what the index holds of one source: a head that every command reads, and tables that load when needed.
import { crc32 } from 'node:zlib';
import type { ServedBy, SessionFacts } from '../../transforms/rules/session-facts.js';
import type { PackedSum } from './call-sums.js';
import type { Fault } from './faults.js';
import type { NativeLinks } from './native-links.js';

/** The stretch of a session between resets. */
export interface ConversationDigest {
  /** From its own first prompt. */
  title: string | undefined;
  /** The earliest and latest time of an entry. */
  first: number | undefined;
  last: number | undefined;
  messages: number;
}

export interface SessionDigest extends NativeLinks {
  facts: SessionFacts;
  first: number | undefined;
  last: number | undefined;
  messages: number;
  /** Only where there was a reset. */
  conversations?: ConversationDigest[] | undefined;
  /** The model of the last real reply. */
  lastModel: string | undefined;
  /** Its rows in each table run from these to the next session's. */
  firstCall: number;
  firstTool: number;
  firstTurn: number;
  sums: PackedSum[];
}

/** Plain JSON. */
export interface Head {
  /** One, unless files were joined. None where the source holds no transcript. */
  sessions: SessionDigest[];
  models: ServedBy[];
  /** Of tools, and of the models of turns. */
  names: string[];
  /** How many lines were lost, and the first of them. */
  damage?: { count: number; line: number; message: string } | undefined;
  /** What a source with no transcript seems to be. */
  foreign?: string | undefined;
  /** Some of its text is not stored as it is, so a search has to decode all of it. */
  isEncoded?: true | undefined;
}

/** What is not numbers, and is seldom needed. Plain JSON. */
export interface Notes {
  /** One of each for each turn. */
  promptIds: (string | null)[];
  errors: (string | null)[];
  faults: [session: number, fault: Fault][];
  /** Lines of a plain file at which a reader can begin, in order. */
  marks: [line: number, offset: number][];
}

/** In their order in a body. `ids` and `resume` are empty unless a later scan can carry on. */
const SECTIONS = ['hashes', 'calls', 'tools', 'turns', 'ids', 'notes', 'resume'] as const;

type Section = (typeof SECTIONS)[number];

export interface StoredHead extends Head {
  /** For each section, where it ends in the body, and its CRC-32. */
  ends: number[];
  checksums: number[];
}

/** A digest as it goes between threads, and into the index's file. */
export interface PackedDigest {
  /** The JSON of a `StoredHead`. */
  head: string;
  body: Uint8Array;
}

/** Gives some bytes of a body, aligned as they are in it. With their checksum, it throws unless they match. */
export type ReadBody = (start: number, end: number, checksum?: number) => Uint8Array;

export function packDigest(head: Head, sections: Record<Section, Float64Array | Uint32Array | string>): PackedDigest {
  const parts = SECTIONS.map((name) => sections[name]);
  const sizes = parts.map((part) => Math.ceil(Buffer.byteLength(part) / 8) * 8);
  const body = Buffer.allocUnsafeSlow(sizes.reduce((sum, size) => sum + size));
  const [ends, checksums]: number[][] = [[], []];
  parts.forEach((part, at) => {
    const start = ends!.at(-1) ?? 0;
    const bytes = body.subarray(start, start + sizes[at]!);
    if (typeof part === 'string') bytes.fill(' ', bytes.write(part));
    else bytes.set(new Uint8Array(part.buffer, part.byteOffset, part.byteLength));
    ends!.push(start + bytes.length);
    checksums!.push(bytes.length > 0 ? crc32(bytes) : 0);
  });
  return { head: JSON.stringify({ ...head, ends, checksums }), body };
}

export function unpackDigest({ head, body }: PackedDigest): Digest {
  return new Digest(JSON.parse(head) as StoredHead, body, (start, end) => body.subarray(start, end), head);
}

export class Digest {
  readonly head: StoredHead;
  readonly sessions: SessionDigest[];
  readonly models: ServedBy[];
  /** For each call, a hash of its time and counts, by which repeats are found. */
  readonly hashes: Uint32Array;
  /** The one that was scanned, where this has other calls. */
  readonly original: Digest = this;
  readonly #read: ReadBody;
  readonly #json: string | undefined;
  #calls: Float64Array | undefined;

  /** `start` begins with the body's first section. */
  constructor(head: StoredHead, start: Uint8Array, read: ReadBody, json?: string) {
    this.head = head;
    this.sessions = head.sessions;
    this.models = head.models;
    this.hashes = new Uint32Array(start.buffer, start.byteOffset, head.ends[0]! / 8);
    this.#read = read;
    this.#json = json;
  }

  /** For each call, a hash of its response's id, or 0. */
  get responses(): Uint32Array {
    const { buffer, byteOffset, byteLength, length } = this.original.hashes;
    return new Uint32Array(buffer, byteOffset + byteLength, length);
  }

  get calls(): Float64Array {
    return (this.#calls ??= this.#numbers('calls'));
  }

  /** This and those below are read anew each time. */
  get tools(): Float64Array {
    return this.#numbers('tools');
  }

  get turns(): Float64Array {
    return this.#numbers('turns');
  }

  get ids(): Float64Array {
    return this.#numbers('ids');
  }

  get notes(): Notes {
    return this.#parse('notes') as Notes;
  }

  get canResume(): boolean {
    return this.head.ends.at(-1) !== this.head.ends.at(-2);
  }

  get resume(): unknown {
    return this.#parse('resume');
  }

  /** The same, with these calls in place of its own. */
  withCalls(calls: Float64Array, hashes: Uint32Array): Digest {
    const { buffer, byteOffset } = this.original.hashes;
    const digest = new Digest(this.head, new Uint8Array(buffer, byteOffset, 0), this.#read);
    digest.#calls = calls;
    return Object.assign(digest, { hashes, original: this.original });
  }

  pack(): PackedDigest {
    return { head: this.#json ?? JSON.stringify(this.head), body: this.#read(0, this.head.ends.at(-1)!) };
  }

  #bytes(section: Section): Uint8Array {
    const at = SECTIONS.indexOf(section);
    const { ends, checksums } = this.head;
    return this.#read(ends[at - 1]!, ends[at]!, checksums[at]);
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
