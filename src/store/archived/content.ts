// A transcript's bytes as an archive keeps them, and whether they begin with those of a copy.
import { createHash } from 'node:crypto';
import { NEWLINE } from '../../../transforms/input/line-cutter.js';
import { noticeLine } from '../../../transforms/input/notice.js';
import type { Checksum } from '../../sources/archived/header.js';
import { readSource, yieldToEventLoop } from '../../sources/read-source.js';
import type { Source } from '../../sources/source.js';
import type { DatabasePool } from '../../sources/sqlite/database-pool.js';

export interface Piece {
  /** They last until the next piece. */
  bytes: Buffer;
  /** Its writer may yet change it. Only last pieces can be. */
  isUnfinished: boolean;
}

export type Content = AsyncIterable<Piece>;

/** Its lines, with a line of our own for whatever could not be read. */
export async function* contentOf(source: Source, databases: DatabasePool): Content {
  let [hasBegun, isAtLineStart] = [false, true];
  for await (const { input, isFromStart, isUnfinished = false } of readSource(source, { databases })) {
    if (isFromStart && hasBegun) throw new Error('it was rewritten while it was being read');
    hasBegun = true;
    const bytes: Buffer = Buffer.isBuffer(input)
      ? input
      : Buffer.from(`${isAtLineStart ? '' : '\n'}${noticeLine({ code: 'bad-compression', message: input.damage })}\n`);
    if (bytes.length > 0) isAtLineStart = bytes.at(-1) === NEWLINE;
    yield { bytes, isUnfinished };
    await yieldToEventLoop();
  }
}

/** The checksum of the pieces so far. */
export class Checksummer {
  readonly #hash = createHash('sha256');
  bytes = 0;
  unfinished = 0;

  add({ bytes, isUnfinished }: Piece): void {
    if (isUnfinished) {
      this.unfinished += bytes.length;
    } else {
      this.#hash.update(bytes);
      this.bytes += bytes.length;
    }
  }

  get checksum(): Checksum {
    return { bytes: this.bytes, sha256: this.#hash.copy().digest('hex'), unfinished: this.unfinished };
  }
}

/** For each checksum, whether the content has all that it is of: the same finished bytes, and no fewer after them. */
export async function beginsWith(content: Content, checksums: Checksum[]): Promise<boolean[]> {
  const ends = [...new Set(checksums.map(({ bytes }) => bytes))].sort((a, b) => a - b);
  const needed = Math.max(...checksums.map(({ bytes, unfinished }) => bytes + unfinished));
  const hashes = new Map<number, string>();
  const sum = new Checksummer();
  for await (let { bytes } of content) {
    while (ends.length > 0 && ends[0]! <= sum.bytes + bytes.length) {
      const length = ends.shift()! - sum.bytes;
      sum.add({ bytes: bytes.subarray(0, length), isUnfinished: false });
      hashes.set(sum.bytes, sum.checksum.sha256);
      bytes = bytes.subarray(length);
    }
    sum.add({ bytes, isUnfinished: false });
    if (sum.bytes >= needed) break;
  }
  return checksums.map(
    ({ bytes, sha256, unfinished }) => hashes.get(bytes) === sha256 && sum.bytes >= bytes + unfinished,
  );
}
