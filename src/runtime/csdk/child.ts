// The SDK's child process. We start it ourselves to be able to end it: after an abort, the SDK gives it two seconds
// in which it goes on calling the model.
import { spawn, type ChildProcess } from 'node:child_process';
import type { SpawnedProcess, SpawnOptions } from '@anthropic-ai/claude-agent-sdk';
import { deferred, within } from '../waiting.js';

const MAX_STDERR_CHARS = 2000;

/** Its input ends only when this process does. */
const WATCHDOG = 'read -r _; kill -KILL "$1"';

export class Child {
  /** The end of what it wrote there. */
  stderr = '';
  readonly #exited = deferred();
  #process: ChildProcess | undefined;
  #isKilled = false;

  get exited(): Promise<void> {
    return this.#exited.promise;
  }

  /** The SDK reads the `stderr` only of a child that it started itself. */
  spawn({ command, args, cwd, env }: SpawnOptions, onStderr: (text: string) => void): SpawnedProcess {
    if (this.#isKilled) throw new Error('The run has ended.');
    const child = (this.#process = spawn(command, args, { cwd, env, windowsHide: true }));
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.stderr = (this.stderr + text).slice(-MAX_STDERR_CHARS);
      onStderr(text);
    });
    // A write can cross with its death, which the SDK learns of from the exit.
    child.stdin.on('error', () => {});
    child.on('exit', () => this.#exited.resolve()).on('error', () => this.#exited.resolve());
    killWithHost(child);
    return child;
  }

  /** For a child that is idle: it gets the time to end the processes of its own tools. */
  async terminate(graceMs: number): Promise<void> {
    if (this.#process?.kill('SIGTERM')) await within(this.exited, graceMs);
  }

  /** Resolves when it is gone. */
  kill(): Promise<void> {
    this.#isKilled = true;
    if (this.#process) this.#process.kill('SIGKILL');
    else this.#exited.resolve();
    return this.exited;
  }
}

/**
 * A host that is killed cannot end the child, which would finish its turn alone and be billed for it. So a shell waits
 * to do that. It also holds the child's input open, or the child would fail its pending calls and ask the model again
 * before the signal came. On Windows, Node's children die with it.
 */
function killWithHost(child: ChildProcess): void {
  if (process.platform === 'win32' || child.pid === undefined) return;
  const watchdog = spawn('/bin/sh', ['-c', WATCHDOG, 'watchdog', String(child.pid)], {
    stdio: ['pipe', 'ignore', 'ignore', child.stdin],
    env: {},
    // Out of reach of a signal to the host's group, such as Ctrl-C.
    detached: true,
  });
  watchdog.on('error', (error) => process.emitWarning(`The Claude SDK may outlive this process: ${error.message}`));
  child.on('exit', () => watchdog.kill('SIGKILL'));
}
