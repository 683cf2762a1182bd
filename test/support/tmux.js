// A real terminal with a shell in it, on a tmux server of its own.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';

export const hasTmux = spawnSync('tmux', ['-V']).status === 0;

export const quote = (word) => `'${word.replaceAll("'", "'\\''")}'`;

export class Tmux {
  #folder = fs.mkdtempSync(path.join(os.tmpdir(), 'clawparse-tmux-'));
  #env;

  constructor({ columns = 80, rows = 24, cwd, env, shell = ['bash', '--norc', '--noprofile'] }) {
    this.#env = { LANG: 'C.UTF-8', PS1: '$ ', HISTFILE: '', ...env };
    const config = path.join(this.#folder, 'config');
    fs.writeFileSync(config, 'set -g status off\nset -s escape-time 0\nset -s set-clipboard on\n');
    this.run('-f', config, 'new-session', '-d', '-x', `${columns}`, '-y', `${rows}`, '-c', cwd, ...shell);
  }

  run(...args) {
    const socket = path.join(this.#folder, 'socket');
    return execFileSync('tmux', ['-u', '-S', socket, ...args], { env: this.#env, encoding: 'utf8' });
  }

  /** Keys by tmux's names. Esc and a control key that come together would be read as one key. */
  async press(...keys) {
    for (const key of keys) {
      this.run('send-keys', key);
      if (key === 'Escape') await setTimeout(250);
    }
  }

  type(text) {
    this.run('send-keys', '-l', '--', text);
  }

  enter(command) {
    this.type(`${command}\r`);
  }

  resize(columns, rows) {
    this.run('resize-window', '-x', `${columns}`, '-y', `${rows}`);
  }

  screen({ withStyles = false } = {}) {
    return this.run('capture-pane', '-p', ...(withStyles ? ['-e', '-N'] : []));
  }

  /** A tmux format, such as `#{alternate_on}`. */
  ask(format) {
    return this.run('display-message', '-p', format).trim();
  }

  /** Resolves to the first screen that holds the text, matches the expression or passes the test. */
  async first(wanted, timeout = 30_000) {
    const passes = typeof wanted === 'function' ? wanted : (screen) => wanted.test?.(screen) ?? screen.includes(wanted);
    for (const deadline = Date.now() + timeout; ; await setTimeout(5)) {
      const screen = this.screen();
      if (passes(screen)) return screen;
      if (Date.now() > deadline) throw new Error(`The screen never showed ${wanted}:\n${screen}`);
    }
  }

  /** The same for a screen that has then stayed as it is, since tmux can be caught in the middle of a frame. */
  async shows(wanted) {
    for (;;) {
      const screen = await this.first(wanted);
      await setTimeout(30);
      if (this.screen() === screen) return screen;
    }
  }

  close() {
    this.run('kill-server');
    fs.rmSync(this.#folder, { recursive: true, force: true });
  }
}
