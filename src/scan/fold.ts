// The short cut for ordinary lines. The rules are asked what a row means once for each shape of row; after that, only
// its numbers are copied, with no object for the line. Any row with an unusual number is left to the rules again.
import { kindOf, readReply, roleOf, type Reply } from '../../transforms/formats/openclaw/entry-fields.js';
import { asObject, isObject } from '../../transforms/json-fields.js';
import { isPlainTime } from '../../transforms/rules/time.js';
import { isPlainCount, readUsage } from '../../transforms/rules/usage.js';
import { CALL_WIDTH, tagOf, UNSET } from './call-rows.js';
import { needsWholeEntry, type DigestBuilder } from './digest.js';
import { LINE_END, ROW_BYTES, SHAPE } from './engine.js';
import { CACHE_READ, CACHE_WRITE, INPUT, MESSAGE_TIME, OUTPUT, TIME, TOTAL, type OutlineReader } from './outline.js';

/** What all rows of a shape are. */
interface Meaning {
  /** `entry` adds only its time, and `other` cannot be folded. */
  kind: 'entry' | 'prompt' | 'reply' | 'other';
  reply: Reply | undefined;
  /** What a reply's cost is stored as, where its total is 0 or absent. */
  zeroCost: number;
}

const ENTRY: Meaning = { kind: 'entry', reply: undefined, zeroCost: UNSET };
const PROMPT: Meaning = { ...ENTRY, kind: 'prompt' };
const OTHER: Meaning = { ...ENTRY, kind: 'other' };

const meanings = new Map<number, Meaning>();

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
  let lastReply: Reply | undefined;
  let tag = 0;

  let row = firstRow;
  for (; row < lastRow; row += ROW_BYTES) {
    const { kind, reply, zeroCost } = meanings.get(integers[(row + SHAPE) >> 2]!) ?? learnShape(reader, row);
    const slots = row >> 3;
    const time = floats[slots + TIME]!;
    if (kind === 'other' || !isPlainTime(time)) break;

    if (reply) {
      const callTime = floats[slots + MESSAGE_TIME] || time;
      const input = floats[slots + INPUT]!;
      const output = floats[slots + OUTPUT]!;
      const cacheRead = floats[slots + CACHE_READ]!;
      const cacheWrite = floats[slots + CACHE_WRITE]!;
      const arePlain =
        isPlainCount(input) && isPlainCount(output) && isPlainCount(cacheRead) && isPlainCount(cacheWrite);
      if (!arePlain || !isPlainTime(callTime) || input + output + cacheRead + cacheWrite === 0) break;
      if (reply !== lastReply) tag = tagOf(builder.noteReply((lastReply = reply)), session.isInHeartbeat);
      rows[at++] = callTime;
      rows[at++] = input;
      rows[at++] = output;
      rows[at++] = cacheRead;
      rows[at++] = cacheWrite;
      rows[at++] = floats[slots + TOTAL] || zeroCost;
      rows[at++] = tag;
      rows[at++] = UNSET;
      messages++;
    } else if (kind === 'prompt') {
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

function learnShape(reader: OutlineReader, row: number): Meaning {
  const shape = reader.engine.integers[(row + SHAPE) >> 2]!;
  // A line that is not vouched for has no shape, nor has any once the dictionary is full.
  const meaning = shape >= 0 && reader.variesOnlyInNumbers(row) ? meaningOf(reader, row) : OTHER;
  meanings.set(shape, meaning);
  return meaning;
}

function meaningOf(reader: OutlineReader, row: number): Meaning {
  const outline = reader.outline(row);
  const kind = kindOf(outline);
  if (kind === 'invalid' || kind === 'unknown' || needsWholeEntry(outline)) return OTHER;
  const role = kind === 'message' ? roleOf(outline) : undefined;
  if (role !== 'assistant') return role === 'user' ? PROMPT : ENTRY;

  const message = asObject(outline.message)!;
  const { cost } = asObject(message.usage) ?? {};
  const zero = isObject(cost) && cost.total !== undefined ? { ...cost, total: 0 } : cost;
  return { kind: 'reply', reply: readReply(outline, message), zeroCost: readUsage({ cost: zero })?.cost ?? UNSET };
}
