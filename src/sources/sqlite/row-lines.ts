// From a page of database rows, some of them compressed, to lines.
import { NEWLINE } from '../../../transforms/input/line-cutter.js';
import { encodingOf, toUtf8, type Damage } from '../../../transforms/input/to-utf8.js';
import { STEP_BYTES, ZstdDecoder } from '../../../transforms/input/zstd-decoder.js';
import type { Row } from './database.js';

/** How much larger than a page its lines are, at most, as a rule. */
const USUAL_GROWTH = 3;

const UNKNOWN_FORM = { damage: 'Its event is stored in a form that this clawparse does not know. Upgrade clawparse.' };

/** A row that cannot be read is an empty line, and then its damage. */
export async function linesOf(rows: Row[]): Promise<(Buffer | Damage)[]> {
  const chunks: (Buffer | Damage)[] = [];
  const lines = new Lines(USUAL_GROWTH * rows.reduce((sum, { bytes }) => sum + (bytes?.length ?? 0), 0));
  for (const { seq, bytes } of rows) {
    const line = !bytes ? UNKNOWN_FORM : isText(bytes) ? bytes : (inOneStep(bytes) ?? (await inSteps(bytes)));
    lines.add(Buffer.isBuffer(line) ? line : Buffer.alloc(0));
    if (!Buffer.isBuffer(line)) chunks.push(lines.take(), { damage: `Row ${seq}: ${line.damage}` });
  }
  return [...chunks, lines.take()];
}

function isText(bytes: Buffer): boolean {
  return bytes[0] === 0x7b || (bytes[0] !== 0x28 && encodingOf(bytes) !== 'zstd');
}

/** Nearly every row is one small frame. The bytes last until the next row. */
function inOneStep(frame: Buffer): Buffer | undefined {
  if (frame.length > STEP_BYTES) return undefined;
  const decoder = ZstdDecoder.take();
  try {
    const line = decoder.step(frame);
    decoder.release();
    return decoder.wanted === 0 && decoder.used === frame.length ? line : undefined;
  } catch {
    return undefined;
  }
}

/** Takes any frames, and says what is wrong with damaged ones. */
async function inSteps(frames: Buffer): Promise<Buffer | Damage> {
  const pieces: Buffer[] = [];
  for await (const piece of toUtf8([frames])) {
    if (!Buffer.isBuffer(piece)) return piece;
    pieces.push(piece);
  }
  return Buffer.concat(pieces);
}

/** Copies lines into one buffer. */
class Lines {
  #bytes: Buffer;
  #length = 0;

  constructor(guessedBytes: number) {
    this.#bytes = Buffer.allocUnsafe(guessedBytes);
  }

  add(line: Buffer): void {
    const length = this.#length + line.length + 1;
    if (length > this.#bytes.length) {
      const full = this.#bytes;
      full.copy((this.#bytes = Buffer.allocUnsafe(length * 2)), 0, 0, this.#length);
    }
    this.#bytes.set(line, this.#length);
    this.#bytes[length - 1] = NEWLINE;
    this.#length = length;
  }

  /** Those added since the last time. */
  take(): Buffer {
    const taken = this.#bytes.subarray(0, this.#length);
    this.#bytes = this.#bytes.subarray(this.#length);
    this.#length = 0;
    return taken;
  }
}
