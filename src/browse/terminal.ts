// The terminal itself: keys in, lines out, and everything put back however the program ends.
import { PassThrough } from 'node:stream';
import terminalKit from 'terminal-kit';
import { widthOf } from '../render/text/terminal-text.js';
import type { Input, Size } from './state/state.js';

const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;
const MOUSE_ACTIONS: Record<string, 'up' | 'down' | 'click'> = {
  MOUSE_WHEEL_UP: 'up',
  MOUSE_WHEEL_DOWN: 'down',
  MOUSE_LEFT_BUTTON_PRESSED: 'click',
};

/** A terminal may give a character more columns than we do, and the line must then not spill into the next. */
const WRAPPING = { off: '\x1b[?7l', on: '\x1b[?7h' };
/** A terminal that knows these shows a frame only once it is whole. */
const FRAME = { begin: '\x1b[?2026h', end: '\x1b[?2026l' };

/** Every terminal in use takes its keys and modes. For one with fewer colours, terminal-kit spends 60 ms on a palette. */
const KIT_TERMINAL = 'xterm-truecolor';

const COMPOUND_EMOJI = /\p{ExtPict}(?:\p{EMod}|\ufe0f|\u200d\p{ExtPict})+/gu;

export class Terminal {
  /** terminal-kit hangs on input that is not whole UTF-8, so it is given stdin decoded. */
  readonly #input = new PassThrough();
  readonly #kit = terminalKit.createTerminal({
    stdin: this.#input as never,
    appId: KIT_TERMINAL,
    appName: KIT_TERMINAL,
  });
  readonly #onInput: (input: Input) => void;
  #shown: string[] = [];
  #isOpen = false;

  constructor(onInput: (input: Input) => void) {
    this.#onInput = onInput;
    this.#kit.on('key', (name: string, _: string[], { isCharacter, code }: { isCharacter: boolean; code: unknown }) => {
      // Esc and a letter that come in one read look like Alt and that letter, which nothing is bound to.
      if (!/^ALT_(?:SHIFT_)?[A-Z]$/.test(name)) return onInput({ type: 'key', name, isCharacter });
      onInput({ type: 'key', name: 'ESCAPE', isCharacter: false });
      onInput({ type: 'key', name: String(code).slice(1), isCharacter: true });
    });
    this.#kit.on('mouse', (name: string, { x, y }: { x: number; y: number }) => {
      const action = MOUSE_ACTIONS[name];
      if (action) onInput({ type: 'mouse', action, column: x - 1, row: y - 1 });
    });
    process.stdout.on('resize', () => this.redraw());
    process.stdin.setEncoding('utf8').pipe(this.#input);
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
    this.#kit.alternateScreenBuffer(true).hideCursor(true).grabInput({ mouse: 'button' });
    process.stdout.write(WRAPPING.off);
    this.redraw();
  }

  close(): void {
    if (!this.#isOpen) return;
    this.#isOpen = false;
    process.stdout.write(WRAPPING.on);
    this.#kit.styleReset().hideCursor(false).alternateScreenBuffer(false).grabInput(false);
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
