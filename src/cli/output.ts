// Data goes to stdout; warnings and progress go to stderr.
import { fstatSync, writeFileSync } from 'node:fs';
import { safeLine } from '../render/text/terminal-text.js';

const STDOUT = 1;
let isFile: boolean | undefined;

/** JSON escapes the C0 controls, but a terminal also acts on these. */
const C1_CONTROL = /[\x7f-\x9f]/g;

/** Resolves once stdout has taken the text, so that a slow reader slows the work. */
export async function print(text: string | Buffer): Promise<void> {
  if (text.length === 0) return;
  const safe =
    process.stdout.isTTY && typeof text === 'string'
      ? text.replace(C1_CONTROL, (control) => `\\u00${control.charCodeAt(0).toString(16)}`)
      : text;
  // Node's own stream for a file takes a short write, as to a full disk, for a whole one.
  if ((isFile ??= fstatSync(STDOUT).isFile())) return writeFileSync(STDOUT, safe);
  return new Promise((resolve, reject) => process.stdout.write(safe, (error) => (error ? reject(error) : resolve())));
}

export function printJson(value: unknown): Promise<void> {
  return print(`${JSON.stringify(value, null, 2)}\n`);
}

export function warn(message: string): void {
  process.stderr.write(`${message.split('\n').map(safeLine).join('\n  ').replace(/^/, 'clawparse: ')}\n`);
}
