// The short cut for ordinary lines. The format is asked what a row means once for each shape of row; after that, only
// its numbers are copied, with no object for the line. Any row with an unusual number is left to the decoder.
import type { ServedBy } from '../../transforms/rules/session-facts.js';
import { isPlainTime } from '../../transforms/rules/time.js';
import { isPlainCount } from '../../transforms/rules/usage.js';
import { CALL_WIDTH, KINDS, UNSET } from './call-rows.js';
import type { DigestBuilder } from './digest-builder.js';
import { LINE_END, ROW_BYTES } from './engine.js';
import { SLOTS, type OutlineReader } from './outline.js';

// oxfmt-ignore
const {
  time: TIME, callTime: CALL_TIME, input: INPUT, output: OUTPUT, cacheRead: CACHE_READ, cacheWrite: CACHE_WRITE, cost: COST,
  cacheWrite1h: CACHE_WRITE_1H, response: RESPONSE, promptKey: PROMPT_KEY,
} = SLOTS;

/** Adds rows to the current session until one needs more than that. Returns how many it added. */
export function foldRows(
  reader: OutlineReader,
  builder: DigestBuilder,
  firstRow: number,
  lastRow: number,
  start: number,
): number {
  if (!builder.session) return 0;
  const { calls, progress, unseenUntil, wantsPrompts } = builder;
  const { floats, integers } = reader.engine;
  const rows = calls.reserve((lastRow - firstRow) / ROW_BYTES);
  let [first, last, messages] = [Infinity, 0, 0];
  let at = calls.count * CALL_WIDTH;
  let lastReply: ServedBy | undefined;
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
      const cacheWrite1h = floats[slots + CACHE_WRITE_1H]!;
      const arePlain =
        isPlainCount(input) && isPlainCount(output) && isPlainCount(cacheRead) && isPlainCount(cacheWrite);
      const cost = floats[slots + COST]!;
      const isEmpty = input + output + cacheRead + cacheWrite === 0;
      if (!arePlain || !isPlainCount(cacheWrite1h) || (isEmpty && (cost !== 0 || !meaning.mayBeEmpty))) break;
      if (!isPlainTime(callTime) || callTime <= progress.latestReply) break;
      progress.latestReply = unseenUntil.reply = callTime;
      if (isEmpty) {
        builder.noteReply(meaning.reply);
        lastReply = undefined;
      } else {
        if (meaning.reply !== lastReply) tag = builder.tagOf(builder.noteReply(meaning.reply));
        lastReply = meaning.reply;
        rows[at++] = time;
        rows[at++] = input;
        rows[at++] = output;
        rows[at++] = cacheRead;
        rows[at++] = cacheWrite;
        rows[at++] = cost || (meaning.zeroCost ?? UNSET);
        rows[at++] = tag;
        rows[at++] = KINDS.call;
        rows[at++] = callTime;
        rows[at++] = floats[slots + RESPONSE]!;
        rows[at++] = Math.min(cacheWrite1h, cacheWrite);
        rows[at++] = UNSET;
      }
      messages++;
    } else if (meaning.kind === 'prompt') {
      const [ownTime, key] = [floats[slots + CALL_TIME]!, floats[slots + PROMPT_KEY]!];
      const mayRepeat =
        !isPlainTime(ownTime) || ownTime <= progress.latestPrompt || (key !== 0 && key === progress.lastPrompt?.key);
      const lineStart = row === firstRow ? start : integers[(row - ROW_BYTES + LINE_END) >> 2]!;
      if (wantsPrompts || mayRepeat || reader.mayBeHeartbeat(lineStart, integers[(row + LINE_END) >> 2]!)) break;
      progress.latestPrompt = unseenUntil.prompt = ownTime;
      progress.lastPrompt = key === 0 ? undefined : { key, mirror: 0 };
      progress.turnStart = at / CALL_WIDTH;
      messages++;
    }
    if (time < first) first = time;
    if (time > last) last = time;
  }

  calls.count = at / CALL_WIDTH;
  if (row > firstRow) builder.noteEntries(first, last, messages);
  return (row - firstRow) / ROW_BYTES;
}
