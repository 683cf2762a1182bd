// Each call runs its command in a process of its own. So a result is the command's own, from the logs as they are now; an
// idle server holds no index and no file; and a cancelled call really stops, even inside a regular expression.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import split from 'split2';
import type { JsonObject } from '../../transforms/json-fields.js';
import { MAX_ITEMS } from './page.js';

/** Also the status of a search with no match, which still writes its report. */
const NOTHING_FOUND = 1;

export type ReadReport = (stdout: Readable) => Promise<JsonObject | undefined>;

/** `args` begin with the CLI's script. Rejects with the command's own message. */
export async function runCommand(
  args: string[],
  read: ReadReport,
  signal: AbortSignal,
): Promise<{ report: JsonObject; warnings: string }> {
  const child = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'pipe'], signal, windowsHide: true });
  const [report, stderr] = await Promise.all([read(child.stdout), text(child.stderr), once(child, 'close')]);
  const warnings = stderr.replace(/^clawparse: /gm, '').trim();
  if (report && (child.exitCode === 0 || child.exitCode === NOTHING_FOUND)) return { report, warnings };
  throw new Error(warnings || `The command ended with ${child.signalCode ?? child.exitCode}, and gave no reason.`);
}

export const readObject: ReadReport = async (stdout) => {
  const json = await text(stdout);
  // A search that fails leaves its object open, and the reason is on stderr.
  return json.endsWith('}\n') ? (JSON.parse(json) as JsonObject) : undefined;
};

/** A session can be larger than memory, so only a page's worth of events is kept, and the last. The rest are holes. */
export function eventReader(first: number): ReadReport {
  return async (stdout) => {
    const events: unknown[] = [];
    let [count, last] = [0, ''];
    for await (last of stdout.pipe(split()) as AsyncIterable<string>) {
      if (count >= first && count < first + MAX_ITEMS) events[count] = JSON.parse(last);
      count++;
    }
    if (count === 0) return undefined;
    events[count - 1] = JSON.parse(last);
    return { events };
  };
}
