// `alerts --exec`. The command gets an alert on its stdin, so that no text from a transcript ever meets a shell.
import { spawn, type ChildProcess } from 'node:child_process';
import { causeOf } from '../disk/errors.js';
import { warn } from './output.js';

/** Several at once, so that one which hangs does not hold up the next alert. */
const MAX_RUNNING = 8;
const STDERR = 2;
const HAS_GROUPS = process.platform !== 'win32';

export class AlertCommand {
  readonly #command: string;
  readonly #timeoutMs: number;
  readonly #waiting: string[] = [];
  readonly #running = new Set<ChildProcess>();
  #onIdle: (() => void) | undefined;

  constructor(command: string, timeoutMs: number) {
    this.#command = command;
    this.#timeoutMs = timeoutMs;
  }

  /** Does not wait for the command. A failure is a warning. */
  run(alert: object): void {
    this.#waiting.push(`${JSON.stringify(alert)}\n`);
    this.#startNext();
  }

  /** Waits for the commands. After `graceMs`, it ends those that are running and starts no more. */
  async finish(graceMs?: number): Promise<void> {
    if (this.#running.size === 0) return;
    const timer = graceMs === undefined ? undefined : setTimeout(() => this.#abandon(), graceMs);
    await new Promise<void>((resolve) => (this.#onIdle = resolve));
    clearTimeout(timer);
  }

  #abandon(): void {
    const dropped = this.#waiting.splice(0).length;
    if (dropped > 0) warn(`--exec was not run for the last ${dropped} of the alerts.`);
    this.#running.forEach(kill);
  }

  #startNext(): void {
    if (this.#running.size >= MAX_RUNNING || this.#waiting.length === 0) return;
    // Its output goes to stderr, since stdout is for the alerts.
    const child = spawn(this.#command, { shell: true, detached: HAS_GROUPS, stdio: ['pipe', STDERR, STDERR] });
    this.#running.add(child);
    let isLate = false;
    const timer = setTimeout(() => ((isLate = true), kill(child)), this.#timeoutMs);
    const end = (failure: string | undefined): void => {
      if (!this.#running.delete(child)) return;
      clearTimeout(timer);
      if (failure) warn(`The --exec command ${isLate ? `was stopped after ${this.#timeoutMs / 1000} s` : failure}.`);
      this.#startNext();
      if (this.#running.size === 0) this.#onIdle?.();
    };
    child.on('error', (error) => end(`could not run: ${causeOf(error)}`));
    child.on('exit', (code, signal) =>
      end(code === 0 ? undefined : signal ? `was ended by ${signal}` : `exited with ${code}`),
    );
    // A command need not read its input.
    child.stdin?.on('error', () => {}).end(this.#waiting.shift());
  }
}

/** With whatever its shell has started. */
function kill(child: ChildProcess): void {
  try {
    if (HAS_GROUPS) process.kill(-child.pid!, 'SIGKILL');
    else child.kill('SIGKILL');
  } catch {
    // It has just ended.
  }
}
