// Turns raw input (gzip, zstd, UTF-16, or a mix joined by `cat`) into UTF-8.
// oxlint-disable no-control-regex
import { FREE_EXPANSION_BYTES, MAX_EXPANSION_RATIO } from '../limits.js';
import { ByteReader, CompressionError } from './byte-reader.js';
import { NEWLINE } from './line-cutter.js';

/** Compressed data was damaged here; what came before is good. */
export interface Damage {
  damage: string;
}

type Compression = 'gzip' | 'zstd';
type Utf16 = 'utf-16le' | 'utf-16be';

const SIGNATURE_BYTES = 4;
const MAX_LAYERS = 2;

/** Patterns are over bytes read as Latin-1. */
const SIGNATURES: [Compression | Utf16, RegExp][] = [
  ['gzip', /^\x1f\x8b\x08/],
  ['zstd', /^(?:\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)/],
  ['utf-16le', /^(?:\xff\xfe|[{[\s]\0[^\0]\0)/],
  ['utf-16be', /^(?:\xfe\xff|\0[{[\s]\0[^\0])/],
];

/** How another file begins in the middle of UTF-8. No valid line of JSON holds one of these. */
const JOINED_FILE = /\x1f\x8b\x08|(?<=\n)\x28\xb5\x2f\xfd|\xff\xfe[{[]\0|\xfe\xff\0[{[]/;
const UNFINISHED_SIGNATURE = /(?:\x1f\x8b?|(?<=\n)\x28(?:\xb5\x2f?)?|\xff(?:\xfe[{[]?)?|\xfe(?:\xff\0?)?)$/;

/** How another file begins at the start of a line of UTF-16. */
const AFTER_UTF16 = /^(?:[{[][\s"{]|\x28\xb5|\xef\xbb|\x1f\x8b|\xff\xfe|\xfe\xff)/;

export const SQLITE = Buffer.from('SQLite format 3\0');

function isDatabase(head: Buffer): boolean {
  return head[0] === SQLITE[0] && head.subarray(0, SQLITE.length).equals(SQLITE);
}

export function encodingOf(head: Buffer): Compression | Utf16 | undefined {
  const start = head.toString('latin1', 0, SIGNATURE_BYTES);
  return SIGNATURES.find(([, signature]) => signature.test(start))?.[0];
}

/** Where a compressed or UTF-16 file begins in these bytes, which are in the middle of UTF-8; -1 if none does. */
export function findJoinedFile(bytes: Buffer, isAtLineStart: boolean): number {
  if (!bytes.includes(0x1f) && !bytes.includes(0xfd) && !bytes.includes(0xfe)) return -1;
  const at = ((isAtLineStart ? '\n' : ' ') + bytes.toString('latin1')).search(JOINED_FILE);
  return at < 0 ? at : at - 1;
}

/** `midway` is for chunks that carry on from UTF-8 which was read some other way. */
export async function* toUtf8(
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
  midway?: { isAtLineStart: boolean },
): AsyncGenerator<Buffer | Damage> {
  const budget = { read: 0, expanded: 0 };
  async function* counted(): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      budget.read += chunk.length;
      yield chunk;
    }
  }
  const reader = new ByteReader(counted());
  try {
    if (midway) yield* readUtf8(reader, midway.isAtLineStart);
    // Some of its rows could be salvaged from a database's pages, and would pass for a damaged transcript.
    const head = (await reader.peek())[0] === SQLITE[0] ? await reader.peek(SQLITE.length) : undefined;
    if (head && isDatabase(head)) yield reader.take(SQLITE.length);
    else yield* readLayer(reader, budget, 0);
  } finally {
    await reader.close();
  }
}

interface Budget {
  read: number;
  expanded: number;
}

async function* readLayer(reader: ByteReader, budget: Budget, layer: number): AsyncGenerator<Buffer | Damage> {
  while ((await reader.peek()).length > 0) {
    const encoding = encodingOf(await reader.peek(SIGNATURE_BYTES));
    if (encoding === undefined) {
      yield* readUtf8(reader);
    } else if (encoding === 'utf-16le' || encoding === 'utf-16be') {
      yield* readUtf16(reader, encoding);
    } else {
      const outcome: { error?: CompressionError } = {};
      yield* readLayer(new ByteReader(expand(reader, encoding, budget, layer, outcome)), budget, layer + 1);
      if (!outcome.error) continue;
      yield { damage: `The ${encoding} data could not be read to its end: ${outcome.error.message}.` };
      reader.take(1);
      await reader.skipTo('\n{"');
      reader.take(1);
    }
  }
}

/** Every member or frame in a row. A fault ends the output, and is left in `outcome`. */
async function* expand(
  reader: ByteReader,
  compression: Compression,
  budget: Budget,
  layer: number,
  outcome: { error?: CompressionError },
): AsyncGenerator<Buffer> {
  const read =
    compression === 'gzip' ? (await import('./gzip.js')).readGzipMember : (await import('./zstd.js')).readZstdFrame;
  try {
    if (layer >= MAX_LAYERS) throw new CompressionError(`it is compressed more than ${MAX_LAYERS} times over`);
    while (encodingOf(await reader.peek(SIGNATURE_BYTES)) === compression) {
      for await (const piece of read(reader)) {
        budget.expanded += piece.length;
        if (budget.expanded > FREE_EXPANSION_BYTES + budget.read * MAX_EXPANSION_RATIO) {
          throw new CompressionError(`it expands more than ${MAX_EXPANSION_RATIO} times`);
        }
        yield piece;
      }
    }
  } catch (error) {
    if (!(error instanceof CompressionError)) throw error;
    outcome.error = error;
  }
}

async function* readUtf8(reader: ByteReader, isAtLineStart = false): AsyncGenerator<Buffer> {
  for (let wanted = 1, before = isAtLineStart ? '\n' : ' '; ;) {
    const bytes = await reader.peek(wanted);
    if (bytes.length === 0) return;
    const joined = findJoinedFile(bytes, before === '\n');
    if (joined === 0) return;
    const last = (before + bytes.subarray(-SIGNATURE_BYTES).toString('latin1')).slice(-SIGNATURE_BYTES);
    const unfinished = bytes.length < wanted ? '' : (UNFINISHED_SIGNATURE.exec(last)?.[0] ?? '');
    const end = joined > 0 ? joined : Math.max(0, bytes.length - unfinished.length);
    wanted = end === 0 ? bytes.length + 1 : 1;
    if (end === 0) continue;
    before = bytes[end - 1] === NEWLINE ? '\n' : ' ';
    yield reader.take(end);
  }
}

async function* readUtf16(reader: ByteReader, encoding: Utf16): AsyncGenerator<Buffer> {
  const decoder = new TextDecoder(encoding);
  const newline = Buffer.from(encoding === 'utf-16le' ? [0x0a, 0] : [0, 0x0a]);
  for (let isAtLineStart = false; ;) {
    const bytes = await reader.peek(2);
    if (isAtLineStart && AFTER_UTF16.test(bytes.toString('latin1', 0, 2))) return;
    if (bytes.length < 2) {
      const rest = decoder.decode(reader.take(1));
      if (rest !== '') yield Buffer.from(rest);
      return;
    }
    let at = bytes.indexOf(newline);
    while (at % 2 === 1) at = bytes.indexOf(newline, at + 1);
    isAtLineStart = at >= 0;
    yield Buffer.from(decoder.decode(reader.take(isAtLineStart ? at + 2 : bytes.length & ~1), { stream: true }));
  }
}
