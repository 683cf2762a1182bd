import { NEWLINE } from '../../../transforms/input/line-cutter.js';
import type { Damage } from '../../../transforms/input/to-utf8.js';
import { MIB } from '../../../transforms/limits.js';

/** Real lines stay well below this, and other readers have failed not far above it. */
const OVERSIZED_BYTES = 4 * MIB;

/** Finds the oversized lines as their bytes go by. */
export class LineRuler {
  readonly #onLongLine: (line: number, bytes: number) => void;
  #line = 1;
  #length = 0;

  constructor(onLongLine: (line: number, bytes: number) => void) {
    this.#onLongLine = onLongLine;
  }

  write(input: Buffer | Damage): void {
    if (!Buffer.isBuffer(input)) return this.finish();
    let start = 0;
    for (let end = input.indexOf(NEWLINE); end >= 0; end = input.indexOf(NEWLINE, start)) {
      this.#length += end - start;
      this.#endLine();
      start = end + 1;
    }
    this.#length += input.length - start;
  }

  /** Ends a line that has no newline. */
  finish(): void {
    if (this.#length > 0) this.#endLine();
  }

  #endLine(): void {
    if (this.#length >= OVERSIZED_BYTES) this.#onLongLine(this.#line, this.#length);
    this.#line++;
    this.#length = 0;
  }
}
