// Data goes to stdout; warnings and progress go to stderr.
import { safeLine } from '../render/text/terminal-text.js';

/** JSON escapes the C0 controls, but a terminal also acts on these. */
const C1_CONTROL = /[\x7f-\x9f]/g;

/** Resolves once stdout has taken the text, so that a slow reader slows the work. */
export function print(text: string | Buffer): Promise<void> {
  if (text.length === 0) return Promise.resolve();
  const safe =
    process.stdout.isTTY && typeof text === 'string'
      ? text.replace(C1_CONTROL, (control) => `\\u00${control.charCodeAt(0).toString(16)}`)
      : text;
  return new Promise((resolve, reject) => process.stdout.write(safe, (error) => (error ? reject(error) : resolve())));
}

export function printJson(value: unknown): Promise<void> {
  return print(`${JSON.stringify(value, null, 2)}\n`);
}

export function warn(message: string): void {
  process.stderr.write(`${message.split('\n').map(safeLine).join('\n  ').replace(/^/, 'clawparse: ')}\n`);
}
