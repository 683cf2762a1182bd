// It runs after every message, so it loads little, and nothing may keep it from printing a line.
import { writeSync } from 'node:fs';
import { tryParse } from '../../transforms/json-fields.js';
import { MIB } from '../../transforms/limits.js';
import { STATUS_LINE_APP as app } from '../apps/status-lines.js';
import { renderStatusLine } from '../render/reports/status-line.js';
import { statusSpend } from '../reports/status/spend.js';
import { keepLimits } from '../store/kept-limits.js';

const STDOUT = 1;
const MAX_INPUT_BYTES = MIB;
const INPUT_TIMEOUT_MS = 1000;

export async function printStatusLine(): Promise<void> {
  const status = app.statusLine!.read(process.stdin.isTTY ? undefined : await readInput());
  const { transcript } = status;
  // First, since the next message cancels this command.
  await keepLimits(app.id, status).catch(() => {});
  const spend = transcript === undefined ? undefined : await statusSpend(app, transcript).catch(() => undefined);
  writeSync(STDOUT, `${renderStatusLine(status, spend) || `clawparse: no status from ${app.name} on stdin`}\n`);
  if (spend?.needsRecount) await startRecount(transcript!).catch(() => {});
}

/** The JSON on stdin, as soon as it is whole. Undefined if it never is. */
function readInput(): Promise<unknown> {
  return new Promise((resolve) => {
    const timer = setTimeout(end, INPUT_TIMEOUT_MS);
    function end(input?: unknown): void {
      clearTimeout(timer);
      process.stdin.destroy();
      resolve(input);
    }
    let bytes = Buffer.alloc(0);
    process.stdin.on('end', end).on('error', () => end());
    process.stdin.on('data', (chunk: Buffer) => {
      bytes = Buffer.concat([bytes, chunk]);
      const input = tryParse(new TextDecoder().decode(bytes));
      if (input !== undefined || bytes.length > MAX_INPUT_BYTES) end(input);
    });
  });
}

/** In a process of its own, which is neither waited for nor cancelled with this one. */
async function startRecount(transcript: string): Promise<void> {
  const { spawn } = await import('node:child_process');
  const args = [process.argv[1]!, 'statusline', `--recount=${transcript}`];
  spawn(process.execPath, args, { detached: true, stdio: 'ignore', windowsHide: true })
    .on('error', () => {})
    .unref();
}
