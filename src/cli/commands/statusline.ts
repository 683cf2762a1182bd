// It runs after every message, so it loads little, and nothing may keep it from printing a line.
import { tryParse } from '../../../transforms/json-fields.js';
import { MIB } from '../../../transforms/limits.js';
import { STATUS_LINE_APP as app } from '../../apps/status-lines.js';
import { renderStatusLine } from '../../render/reports/status-line.js';
import { recount, statusSpend } from '../../reports/status/spend.js';
import { keepLimits } from '../../store/kept-limits.js';
import { defineCommand, EXIT } from '../command.js';
import { print } from '../output.js';

const MAX_INPUT_BYTES = MIB;
const INPUT_TIMEOUT_MS = 1000;

export const command = defineCommand({
  usage: 'statusline',
  about: `Prints ${app.name}'s status line from the JSON on stdin: the plan's limits, the\ncost of the session and of today, and the context. It keeps the limits for\n\`clawparse limits\`.`,
  flags: { recount: { value: 'LOG', help: 'Only count the costs anew, as it does in the background' } },
  operands: 0,
  examples: ['"statusLine": {"type": "command", "command": "clawparse statusline"}'],
  async run(values) {
    if (values.recount !== undefined) return recount(app, values.recount).then(() => EXIT.done);
    const status = app.statusLine!.read(process.stdin.isTTY ? undefined : await readInput());
    const { transcript } = status;
    // First, since the next message cancels this command.
    await keepLimits(app.id, status).catch(() => {});
    const spend = transcript === undefined ? undefined : await statusSpend(app, transcript).catch(() => undefined);
    await print(`${renderStatusLine(status, spend) || `clawparse: no status from ${app.name} on stdin`}\n`);
    if (spend?.needsRecount) await startRecount(transcript!).catch(() => {});
    return EXIT.done;
  },
});

/** The JSON on stdin, as soon as it is whole. Undefined if it never is. */
async function readInput(): Promise<unknown> {
  const timer = setTimeout(() => process.stdin.destroy(), INPUT_TIMEOUT_MS);
  let bytes = Buffer.alloc(0);
  try {
    for await (const chunk of process.stdin) {
      bytes = Buffer.concat([bytes, chunk as Buffer]);
      const input = tryParse(new TextDecoder().decode(bytes));
      if (input !== undefined || bytes.length > MAX_INPUT_BYTES) return input;
    }
  } catch {
    // It timed out, or cannot be read.
  } finally {
    clearTimeout(timer);
  }
  return undefined;
}

/** In a process of its own, which is neither waited for nor cancelled with this one. */
async function startRecount(transcript: string): Promise<void> {
  const { spawn } = await import('node:child_process');
  const args = [process.argv[1]!, 'statusline', `--recount=${transcript}`];
  spawn(process.execPath, args, { detached: true, stdio: 'ignore', windowsHide: true })
    .on('error', () => {})
    .unref();
}
