import { onTestFinished } from 'vitest';
import { cleanEnv, CLI } from './cli.js';
import { tempFolder } from './files.js';
import { hasTmux, quote, Tmux } from './tmux.js';

/** As typed at a shell. */
export const commandLine = (...args) => [process.execPath, CLI, ...args].map(quote).join(' ');

/** There, a test whose program is missing fails, where it would be skipped. */
export const isLinuxCi = Boolean(process.env.CI) && process.platform === 'linux';

/** A shell in tmux until the test ends. */
export function openTerminal(context, { env = {}, cwd = tempFolder(), ...options } = {}) {
  context.skip(!hasTmux && !isLinuxCi, 'No tmux on PATH: install it to test in a terminal.');
  const terminal = new Tmux({ cwd, env: cleanEnv(env), ...options });
  onTestFinished(() => terminal.close());
  return terminal;
}
