// The short cut for ordinary lines. The format is asked what a row means once for each shape of row; after that, only
// its numbers are copied, with no object for the line. Any row with an unusual number is left to the decoder.
import type { LineMeaning } from '../../transforms/formats/format.js';
import { isPlainTime } from '../../transforms/rules/time.js';
import { isPlainCount } from '../../transforms/rules/usage.js';
import { CALL_WIDTH, tagOf, UNSET } from './call-rows.js';
import type { DigestBuilder } from './digest.js';
import { LINE_END, ROW_BYTES } from './engine.js';
import { SLOTS, type OutlineReader } from './outline.js';

// oxfmt-ignore
const {
  time: TIME, callTime: CALL_TIME, input: INPUT, output: OUTPUT, cacheRead: CACHE_READ, cacheWrite: CACHE_WRITE, cost: COST,
} = SLOTS;

/** Adds rows to the current session until one needs more than that. Returns how many it added. */
export function foldRows(
  reader: OutlineReader,
  builder: DigestBuilder,
  firstRow: number,
  lastRow: number,
  start: number,
): number {
  const { session, calls } = builder;
  if (session?.first === undefined || session.last === undefined) return 0;
  const { floats, integers } = reader.engine;
  const rows = calls.reserve((lastRow - firstRow) / ROW_BYTES);
  const wantsPrompts = session.facts.opening === undefined || session.isInHeartbeat;
  let { first, last, messages } = session;
  let at = calls.count * CALL_WIDTH;
  let lastReply: LineMeaning | undefined;
  let tag = 0;

  let row = firstRow;
  for (; row < lastRow; row += ROW_BYTES) {
    const meaning = reader.meaningOf(row);
    const slots = row >> 3;
    const time = floats[slots + TIME]!;
    if (!meaning || !isPlainTime(time)) break;

    if (meaning.kind === 'reply') {
      const callTime = floats[slots + CALL_TIME] || time;
      const input = floats[slots + INPUT]!;
      const output = floats[slots + OUTPUT]!;
      const cacheRead = floats[slots + CACHE_READ]!;
      const cacheWrite = floats[slots + CACHE_WRITE]!;
      const arePlain =
        isPlainCount(input) && isPlainCount(output) && isPlainCount(cacheRead) && isPlainCount(cacheWrite);
      if (!arePlain || !isPlainTime(callTime) || input + output + cacheRead + cacheWrite === 0) break;
      if (meaning !== lastReply) tag = tagOf(builder.noteReply(meaning.reply), session.isInHeartbeat);
      lastReply = meaning;
      rows[at++] = time;
      rows[at++] = input;
      rows[at++] = output;
      rows[at++] = cacheRead;
      rows[at++] = cacheWrite;
      rows[at++] = floats[slots + COST] || (meaning.zeroCost ?? UNSET);
      rows[at++] = tag;
      rows[at++] = UNSET;
      rows[at++] = callTime;
      messages++;
    } else if (meaning.kind === 'prompt') {
      const lineStart = row === firstRow ? start : integers[(row - ROW_BYTES + LINE_END) >> 2]!;
      if (wantsPrompts || reader.mayBeHeartbeat(lineStart, integers[(row + LINE_END) >> 2]!)) break;
      messages++;
    }
    if (time < first) first = time;
    if (time > last) last = time;
  }

  calls.count = at / CALL_WIDTH;
  session.first = first;
  session.last = last;
  session.messages = messages;
  return (row - firstRow) / ROW_BYTES;
}
