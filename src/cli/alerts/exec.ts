// `alerts --exec`. The command gets an alert on its stdin, so that no text from a transcript ever meets a shell.
import { spawn, type ChildProcess } from 'node:child_process';
import { causeOf } from '../../disk/errors.js';

/** Several at once, so that one which hangs does not hold up the next alert. */
const MAX_RUNNING = 8;
/** How long it still waits for its commands once it is told to stop. */
const GRACE_MS = 2000;
const STDERR = 2;
const HAS_GROUPS = process.platform !== 'win32';

export interface Job {
  alert: object;
  /** It waits behind every first try, so that alerts which keep failing cannot hold up new ones. */
  isRetry: boolean;
  /** Told how the command failed, if it did. Not called for a command that a stop has ended or kept from running. */
  onEnd(failure: string | undefined): void;
}

export class AlertCommand {
  readonly #command: string;
  readonly #timeoutMs: number;
  readonly #waiting = { firstTries: [] as Job[], retries: [] as Job[] };
  readonly #running = new Set<ChildProcess>();
  #isStopped = false;
  #onIdle: (() => void) | undefined;

  constructor(command: string, timeoutMs: number) {
    this.#command = command;
    this.#timeoutMs = timeoutMs;
  }

  /** Does not wait for the command. */
  run(job: Job): void {
    this.#waiting[job.isRetry ? 'retries' : 'firstTries'].push(job);
    this.#startNext();
  }

  /** Waits for the commands. Soon after the signal, it ends those that are running and starts no more. */
  async finish(stop: AbortSignal): Promise<void> {
    if (this.#running.size === 0) return;
    const stopSoon = (): void => void setTimeout(() => this.#stop(), GRACE_MS).unref();
    if (stop.aborted) stopSoon();
    else stop.addEventListener('abort', stopSoon);
    await new Promise<void>((resolve) => (this.#onIdle = resolve));
  }

  #stop(): void {
    this.#isStopped = true;
    this.#running.forEach(kill);
  }

  #startNext(): void {
    if (this.#isStopped || this.#running.size >= MAX_RUNNING) return;
    const job = this.#waiting.firstTries.shift() ?? this.#waiting.retries.shift();
    if (!job) return;
    // Its output goes to stderr, since stdout is for the alerts.
    const child = spawn(this.#command, { shell: true, detached: HAS_GROUPS, stdio: ['pipe', STDERR, STDERR] });
    this.#running.add(child);
    let isLate = false;
    const timer = setTimeout(() => ((isLate = true), kill(child)), this.#timeoutMs);
    const end = (failure: string | undefined): void => {
      if (!this.#running.delete(child)) return;
      clearTimeout(timer);
      if (!failure) job.onEnd(undefined);
      else if (!this.#isStopped) job.onEnd(isLate ? `was stopped after ${this.#timeoutMs / 1000} s` : failure);
      this.#startNext();
      if (this.#running.size === 0) this.#onIdle?.();
    };
    child.on('error', (error) => end(`could not run: ${causeOf(error)}`));
    child.on('exit', (code, signal) =>
      end(code === 0 ? undefined : signal ? `was ended by ${signal}` : `exited with ${code}`),
    );
    // A command need not read its input.
    child.stdin?.on('error', () => {}).end(`${JSON.stringify(job.alert)}\n`);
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
