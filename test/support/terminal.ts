import { onTestFinished } from 'vitest';
import { cleanEnv, CLI } from './cli.js';
import { tempFolder } from './files.js';
import { hasTmux, quote, Tmux } from './tmux.js';

/** As typed at a shell. */
export const commandLine = (...args) => [process.execPath, CLI, ...args].map(quote).join(' ');

/** A shell in tmux until the test ends. Skips the test where there is no tmux, except in CI. */
export function openTerminal(context, { env = {}, cwd = tempFolder(), ...options } = {}) {
  context.skip(!hasTmux && !process.env.CI, 'No tmux on PATH: install it to test in a terminal.');
  const terminal = new Tmux({ cwd, env: cleanEnv(env), ...options });
  onTestFinished(() => terminal.close());
  return terminal;
}
