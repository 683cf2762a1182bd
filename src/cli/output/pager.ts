import { spawn } from 'node:child_process';
import type { Writable } from 'node:stream';

/** What a shell exits with when it cannot run a command. */
const CANNOT_RUN = [126, 127];
/** A pager that has taken more than a pipe can hold has started. */
const MAX_KEPT = 1024 * 1024;

/** Holds text until it outgrows the screen, and then sends it to a pager. */
export class Pager {
  /** What to say once the pager has left the screen. */
  readonly warnings: string[] = [];
  readonly #command: string;
  readonly #rows: number;
  readonly #writeDirectly: (text: string) => Promise<void>;
  /** The start of the output, for when it proves short or the pager cannot be run. */
  #kept = '';
  #running: { input: Writable; hasRun: Promise<boolean> } | undefined;
  #hasFailed = false;

  constructor(command: string, rows: number, writeDirectly: (text: string) => Promise<void>) {
    this.#command = command;
    this.#rows = rows;
    this.#writeDirectly = writeDirectly;
  }

  get hasOutput(): boolean {
    return this.#kept !== '';
  }

  /** Rejects with EPIPE once the reader has quit the pager. */
  async write(text: string): Promise<void> {
    if (this.#hasFailed) return this.#writeDirectly(text);
    const isKept = !this.#running || this.#kept.length < MAX_KEPT;
    if (isKept) this.#kept += text;
    if (!this.#running && this.#kept.split('\n', this.#rows + 1).length <= this.#rows) return;
    const unsent = this.#running ? text : this.#kept;
    const { input, hasRun } = (this.#running ??= this.#start());
    if (!(await new Promise((resolve) => input.write(unsent, resolve)))) return;
    if (await hasRun) throw Object.assign(new Error('The pager was closed.'), { code: 'EPIPE' });
    this.#hasFailed = true;
    await this.#writeDirectly(this.#kept);
  }

  async finish(): Promise<void> {
    this.#running?.input.end();
    if (!this.#hasFailed && !(await this.#running?.hasRun)) await this.#writeDirectly(this.#kept);
  }

  #start(): { input: Writable; hasRun: Promise<boolean> } {
    // As git sets them: keep the colours, and leave the text on the screen.
    const env = { LESS: 'FRX', LV: '-c', ...process.env };
    const child = spawn(this.#command, { shell: true, env, stdio: ['pipe', 'inherit', 'inherit'] });
    // Ctrl-C is the pager's. Exiting would leave it and the shell to fight over the terminal.
    process.on('SIGINT', () => {});
    child.stdin.on('error', () => {});
    const hasRun = new Promise<boolean>((resolve) => {
      child.on('error', () => resolve(false)).on('exit', (code) => resolve(!CANNOT_RUN.includes(code ?? 0)));
    });
    return { input: child.stdin, hasRun };
  }
}
