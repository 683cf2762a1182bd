// From database rows, some of them compressed, to lines.
import { NEWLINE } from '../../../../transforms/input/line-cutter.js';
import { encodingOf, toUtf8, type Damage } from '../../../../transforms/input/to-utf8.js';
import { STEP_BYTES, ZstdDecoder } from '../../../../transforms/input/zstd-decoder.js';
import { MIB } from '../../../../transforms/limits.js';

const FIRST_BYTES = MIB / 16;
const FULL_BYTES = MIB;

const UNKNOWN_FORM = { damage: 'Its event is stored in a form that this clawparse does not know. Upgrade clawparse.' };

/** The line of a row that is text, or one small frame, as nearly all are. The bytes last until the next row. */
export function quickLineOf(bytes: Buffer | undefined): Buffer | undefined {
  return bytes && (isText(bytes) ? bytes : inOneStep(bytes));
}

function isText(bytes: Buffer): boolean {
  return bytes[0] === 0x7b || (bytes[0] !== 0x28 && encodingOf(bytes) !== 'zstd');
}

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
export async function lineOf(frames: Buffer | undefined): Promise<Buffer | Damage> {
  if (!frames) return UNKNOWN_FORM;
  const pieces: Buffer[] = [];
  for await (const piece of toUtf8([frames])) {
    if (!Buffer.isBuffer(piece)) return piece;
    pieces.push(piece);
  }
  return Buffer.concat(pieces);
}

/** Copies lines into one buffer. */
export class LineBuffer {
  readonly #reused: Buffer | undefined;
  #bytes: Buffer;
  #length = 0;

  /** Each batch of lines begins in `reused`, if that is given. New memory for each keeps the garbage collector busy. */
  constructor(reused: Buffer | undefined) {
    this.#reused = reused;
    this.#bytes = reused ?? Buffer.allocUnsafe(FIRST_BYTES);
  }

  /** Half of a reused buffer is left for the next line. */
  get isFull(): boolean {
    return this.#length >= (this.#reused ? this.#reused.length / 2 : FULL_BYTES);
  }

  add(line: Buffer): void {
    const length = this.#length + line.length + 1;
    if (length > this.#bytes.length) {
      const full = this.#bytes;
      full.copy((this.#bytes = Buffer.allocUnsafe(length < FULL_BYTES ? length * 4 : length)), 0, 0, this.#length);
    }
    this.#bytes.set(line, this.#length);
    this.#bytes[length - 1] = NEWLINE;
    this.#length = length;
  }

  /** Those added since the last time. */
  take(): Buffer {
    const taken = this.#bytes.subarray(0, this.#length);
    this.#bytes = this.#reused ?? this.#bytes.subarray(this.#length);
    this.#length = 0;
    return taken;
  }
}
