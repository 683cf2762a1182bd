// The terminal itself: keys in, lines out, and everything put back however the program ends.
import { widthOf } from '../render/text/terminal-text.js';
import type { Input, Size } from './state/state.js';
import { readInput } from './terminal-input.js';

const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;

/**
 * The alternate screen, no cursor, and clicks reported in SGR form. No wrapping either: a terminal may give a character
 * more columns than we do, and the line must then not spill into the next.
 */
const MODES = {
  on: '\x1b[?1049h\x1b[?25l\x1b[?1000h\x1b[?1006h\x1b[?7l',
  off: '\x1b[0m\x1b[?7h\x1b[?1006l\x1b[?1000l\x1b[?25h\x1b[?1049l',
};
/** A terminal that knows these shows a frame only once it is whole. */
const FRAME = { begin: '\x1b[?2026h', end: '\x1b[?2026l' };

const COMPOUND_EMOJI = /\p{ExtPict}(?:\p{EMod}|\ufe0f|\u200d\p{ExtPict})+/gu;

export class Terminal {
  readonly #onInput: (input: Input) => void;
  #shown: string[] = [];
  #isOpen = false;

  constructor(onInput: (input: Input) => void) {
    this.#onInput = onInput;
    readInput(process.stdin, onInput);
    process.stdout.on('resize', () => this.redraw());
    // A hangup, where the signal does not reach this process.
    process.stdin.on('end', () => process.kill(process.pid, 'SIGHUP'));
    process.on('exit', () => this.close());
    process.on('SIGTSTP', this.suspend);
    for (const signal of ENDING_SIGNALS) {
      process.once(signal, () => {
        this.close();
        process.kill(process.pid, signal);
      });
    }
  }

  get size(): Size {
    return { columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 };
  }

  open(): void {
    this.#isOpen = true;
    process.stdin.setRawMode(true);
    process.stdout.write(MODES.on);
    this.redraw();
  }

  close(): void {
    if (!this.#isOpen) return;
    this.#isOpen = false;
    process.stdout.write(MODES.off);
    // A terminal that has hung up cannot be set.
    process.stdin.once('error', () => {}).setRawMode(false);
  }

  /** Writes only the lines that have changed. */
  show(lines: string[]): void {
    if (!this.#isOpen) return;
    const changes = lines.map((line, row) =>
      line === this.#shown[row] ? '' : `\x1b[${row + 1}H\x1b[2K${aligned(line)}`,
    );
    this.#shown = lines;
    if (changes.some(Boolean)) process.stdout.write(FRAME.begin + changes.join('') + FRAME.end);
  }

  redraw(): void {
    this.#shown = [];
    this.#onInput({ type: 'resize', size: this.size });
  }

  /** Through the terminal, so that it also works over SSH. */
  copy(text: string): void {
    process.stdout.write(`\x1b]52;c;${Buffer.from(text).toString('base64')}\x07`);
  }

  /** Stops the whole job, as Ctrl-Z does outside raw mode, and returns once it is resumed. */
  readonly suspend = (): void => {
    if (process.platform === 'win32') return;
    this.close();
    process.off('SIGTSTP', this.suspend);
    process.kill(0, 'SIGTSTP');
    process.on('SIGTSTP', this.suspend);
    this.open();
    // The size may have changed meanwhile, and a stopped job is not told.
    process.kill(process.pid, 'SIGWINCH');
  };
}

/** Terminals disagree on the width of an emoji that has several code points, so the column after one is given. */
function aligned(line: string): string {
  return line.replace(COMPOUND_EMOJI, (emoji, at: number) => `${emoji}\x1b[${widthOf(line.slice(0, at) + emoji) + 1}G`);
}
