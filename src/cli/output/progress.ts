/** A read that ends sooner shows nothing. */
const DELAY_MS = 300;
const CLEAR_LINE = '\r\x1b[K';

/** One line on stderr, where that is a terminal. */
export class Progress {
  readonly #started = Date.now();
  #isShown = false;

  readonly show = (done: number, total: number): void => {
    if (Date.now() - this.#started < DELAY_MS || !process.stderr.isTTY || total === 0) return;
    this.#isShown = true;
    process.stderr.write(`${CLEAR_LINE}Reading transcripts: ${Math.floor((done / total) * 100)}%`);
  };

  readonly clear = (): void => {
    if (this.#isShown) process.stderr.write(CLEAR_LINE);
  };
}
