/** Room that finished tables left, since allocating it anew for every file shows in a profile. */
const spares: Float64Array[] = [];

const FIRST_NUMBERS = 16 * 1024;
const MAX_SPARE_NUMBERS = 512 * 1024;

/** A table of numbers that is being filled. */
export class Rows {
  count = 0;
  /** Replaced as the table grows. */
  numbers: Float64Array = spares.pop() ?? new Float64Array(FIRST_NUMBERS);
  readonly #width: number;

  /** Begins with `count` of the earlier rows. */
  constructor(width: number, earlier?: Float64Array, count = 0) {
    this.#width = width;
    if (!earlier) return;
    if (count * width > this.numbers.length) this.#grow(count * width);
    this.numbers.set(earlier.subarray(0, count * width));
    this.count = count;
  }

  get filled(): Float64Array {
    return this.numbers.subarray(0, this.count * this.#width);
  }

  /** Where the new row begins. The caller sets every column. */
  add(): number {
    const at = this.count++ * this.#width;
    if (at + this.#width > this.numbers.length) this.#grow(at + this.#width);
    return at;
  }

  /** The rows are not read again. */
  release(): void {
    if (this.numbers.length <= MAX_SPARE_NUMBERS) spares.push(this.numbers);
  }

  #grow(length: number): void {
    const full = this.numbers;
    this.numbers = new Float64Array(Math.ceil(length * 1.5));
    this.numbers.set(full);
  }
}
