import { NEWLINE } from '../../transforms/input/line-cutter.js';
import type { Checksum } from '../sources/archived/header.js';
import { PART_BYTES } from '../sources/archived/part.js';
import { Checksummer, type Content } from '../store/archived/content.js';

export interface NewPart {
  bytes: Buffer;
  /** Of the content up to its end. */
  checksum: Checksum;
  isLast: boolean;
}

/**
 * The content that follows what is stored, in parts that end with a line where they can. There is always a last, which
 * has all the unfinished bytes.
 */
export async function* splitIntoParts(content: Content, stored?: Checksum): AsyncGenerator<NewPart> {
  const sum = new Checksummer();
  const skipped = stored?.bytes ?? 0;
  let held = Buffer.alloc(0);
  const unfinished: Buffer[] = [];

  for await (const { bytes, isUnfinished } of content) {
    const known = bytes.subarray(0, Math.max(0, skipped - sum.bytes));
    sum.add({ bytes: known, isUnfinished: false });
    if (known.length > 0 && sum.bytes === skipped && sum.checksum.sha256 !== stored!.sha256) throw rewritten();
    if (isUnfinished) unfinished.push(Buffer.from(bytes.subarray(known.length)));
    else held = Buffer.concat([held, bytes.subarray(known.length)]);
    while (held.length > PART_BYTES) {
      const part = held.subarray(0, held.lastIndexOf(NEWLINE, PART_BYTES - 1) + 1 || PART_BYTES);
      held = held.subarray(part.length);
      sum.add({ bytes: part, isUnfinished: false });
      yield { bytes: part, checksum: sum.checksum, isLast: false };
    }
  }

  sum.add({ bytes: held, isUnfinished: false });
  for (const bytes of unfinished) sum.add({ bytes, isUnfinished: true });
  if (sum.bytes + sum.unfinished < skipped + (stored?.unfinished ?? 0)) throw rewritten();
  yield { bytes: Buffer.concat([held, ...unfinished]), checksum: sum.checksum, isLast: true };
}

function rewritten(): Error {
  return new Error('it was rewritten while it was being read');
}
