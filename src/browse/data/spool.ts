import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MIB } from '../../../transforms/limits.js';

const BUFFER_BYTES = 4 * MIB;
/** In UTF-8, for each UTF-16 code unit. */
const MAX_BYTES = 3;

/** An array of JSON values. All but the last few megabytes are in a temporary file that has no name. */
export class Spool<Value> {
  readonly #starts: number[] = [];
  readonly #lengths: number[] = [];
  readonly #buffer = Buffer.allocUnsafe(BUFFER_BYTES);
  #buffered = 0;
  #written = 0;
  #file: number | undefined;

  set(index: number, value: Value): void {
    const text = JSON.stringify(value);
    this.#starts[index] = this.#written + this.#buffered;
    if (text.length * MAX_BYTES > BUFFER_BYTES - this.#buffered) {
      this.#write(this.#buffer.subarray(0, this.#buffered));
      this.#buffered = 0;
    }
    if (text.length * MAX_BYTES > BUFFER_BYTES) this.#lengths[index] = this.#write(Buffer.from(text));
    else this.#buffered += this.#lengths[index] = this.#buffer.write(text, this.#buffered);
  }

  get(index: number): Value {
    const [start, length] = [this.#starts[index]!, this.#lengths[index]!];
    const offset = start - this.#written;
    const bytes = offset >= 0 ? this.#buffer.subarray(offset, offset + length) : Buffer.allocUnsafe(length);
    if (offset < 0) readSync(this.#file!, bytes, 0, length, start);
    return JSON.parse(bytes.toString()) as Value;
  }

  close(): void {
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = undefined;
  }

  #write(bytes: Buffer): number {
    if (this.#file === undefined) {
      const path = join(tmpdir(), `clawparse-${randomUUID()}`);
      this.#file = openSync(path, 'ax+', 0o600);
      unlinkSync(path);
    }
    writeFileSync(this.#file, bytes);
    this.#written += bytes.length;
    return bytes.length;
  }
}
