// Data goes to stdout; warnings and progress go to stderr.
import { fstatSync, writeFileSync } from 'node:fs';
import { jsonPieces } from '../../render/json.js';
import { safeLine } from '../../render/text/terminal-text.js';
import type { Pager } from './pager.js';

const STDOUT = 1;
let isFile: boolean | undefined;
let pager: Pager | undefined;

/** JSON escapes the C0 controls, but a terminal also acts on these. */
const C1_CONTROL = /[\x7f-\x9f]/g;

/** Resolves once stdout has taken the text, so that a slow reader slows the work. */
export async function print(text: string | Buffer): Promise<void> {
  if (text.length === 0) return;
  const safe =
    process.stdout.isTTY && typeof text === 'string'
      ? text.replace(C1_CONTROL, (control) => `\\u00${control.charCodeAt(0).toString(16)}`)
      : text;
  return pager ? pager.write(safe.toString()) : write(safe);
}

async function write(text: string | Buffer): Promise<void> {
  // Node's own stream for a file takes a short write, as to a full disk, for a whole one.
  if ((isFile ??= fstatSync(STDOUT).isFile())) return writeFileSync(STDOUT, text);
  return new Promise((resolve, reject) => process.stdout.write(text, (error) => (error ? reject(error) : resolve())));
}

export async function printPieces(pieces: Iterable<string>): Promise<void> {
  for (const piece of pieces) await print(piece);
}

export function printJson(report: object): Promise<void> {
  return printPieces(jsonPieces(report));
}

export function warn(message: string): void {
  if (pager?.hasOutput) pager.warnings.push(message);
  else process.stderr.write(`clawparse: ${message.split('\n').map(safeLine).join('\n  ')}\n`);
}

/** From here on, output that outgrows the terminal goes to the pager. Piped input may be live, so it is never paged. */
export async function startPaging(): Promise<void> {
  const command = (process.env.PAGER ?? (process.platform === 'win32' ? '' : 'less')).trim();
  if (command === '' || process.env.TERM === 'dumb' || !process.stdout.isTTY || !process.stdin.isTTY) return;
  pager = new (await import('./pager.js')).Pager(command, process.stdout.rows, write);
}

/** Resolves once the reader has left the pager. The warnings that it would have hidden follow. */
export async function finishPaging(): Promise<void> {
  const finishing = pager;
  pager = undefined;
  await finishing?.finish();
  finishing?.warnings.forEach(warn);
}
