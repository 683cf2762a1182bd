// Data goes to stdout; warnings and progress go to stderr.
import { safeLine } from '../render/text.js';

/** JSON escapes the C0 controls, but a terminal also acts on these. */
const C1_CONTROL = /[\x7f-\x9f]/g;

const BATCH_BYTES = 4 * 1024 * 1024;
let batch: Buffer | undefined;
let isBatchInUse = false;

/** Resolves once stdout has taken the text, so that a slow reader slows the work. */
export function print(text: string | Buffer): Promise<void> {
  if (text.length === 0) return Promise.resolve();
  const safe =
    process.stdout.isTTY && typeof text === 'string'
      ? text.replace(C1_CONTROL, (control) => `\\u00${control.charCodeAt(0).toString(16)}`)
      : text;
  return new Promise((resolve, reject) => process.stdout.write(safe, (error) => (error ? reject(error) : resolve())));
}

/** Encodes each text on its own: joined first, one non-Latin character would double the size of them all. */
export function printAll(texts: string[]): Promise<void> {
  const most = texts.reduce((bytes, text) => bytes + text.length * 3, 0);
  if (process.stdout.isTTY || most > BATCH_BYTES || isBatchInUse) return print(texts.join(''));
  const bytes = (batch ??= Buffer.allocUnsafe(BATCH_BYTES));
  const length = texts.reduce((at, text) => at + bytes.write(text, at), 0);
  isBatchInUse = true;
  return print(bytes.subarray(0, length)).finally(() => (isBatchInUse = false));
}

export function printJson(value: unknown): Promise<void> {
  return print(`${JSON.stringify(value, null, 2)}\n`);
}

export function warn(message: string): void {
  process.stderr.write(`${message.split('\n').map(safeLine).join('\n  ').replace(/^/, 'clawparse: ')}\n`);
}
