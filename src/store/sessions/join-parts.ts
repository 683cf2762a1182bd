// A session's entries can lie in several sources: its transcript, files that it goes on in, and native logs.
import type { SummaryEvent, TranscriptEvent } from '../../../transforms/events.js';
import { readBatches, type ReadOptions } from '../../read/read-events.js';
import { sessionFinder } from '../../read/session-ref.js';
import { addedBy, Weave } from '../native/weave.js';
import { continuationsOf, hasSeveralParts, type Copies, type Part } from './copies.js';

const COUNTS = [
  'messages',
  'toolCalls',
  'toolResults',
  'toolErrors',
  'unansweredCalls',
  'orphanResults',
  'diagnostics',
] as const;

/** The events of all those as one session's, with one header and one summary. It has no summary if it is gone. */
export async function* readJoined(copies: Copies, options: ReadOptions): AsyncGenerator<TranscriptEvent[]> {
  if (!hasSeveralParts(copies)) return yield* readOne(copies[0], options);
  const native = await readNative(copies, options);
  const weave = new Weave(native, copies[0].replaced);
  let summary: SummaryEvent | undefined;
  for (const part of [copies[0], ...continuationsOf(copies)]) {
    for await (const batch of readOne(part, options)) {
      yield batch.flatMap((event) => {
        if (event.type === 'summary') summary = summary ? addSummary(summary, event) : event;
        return event.type === 'summary' || (event.type === 'session' && part !== copies[0]) ? [] : weave.add(event);
      });
    }
    if (!summary) return;
  }
  yield [...weave.finish(), countTools(summary!, native)];
}

/** A source can hold several sessions; each ends with its summary. */
async function* readOne({ ref }: Part, options: ReadOptions): AsyncGenerator<TranscriptEvent[]> {
  const find = sessionFinder([{ ref: { ...ref, isNative: false } }]);
  for await (const batch of readBatches(ref.source, options)) {
    const events = batch.filter((event) => find(event));
    const end = events.findIndex(({ type }) => type === 'summary');
    if (end >= 0) return yield events.slice(0, end + 1);
    yield events;
  }
}

async function readNative(copies: Copies, options: ReadOptions): Promise<TranscriptEvent[]> {
  const events: TranscriptEvent[] = [];
  // A log that was forked from another repeats it.
  const seen = new Set<string>();
  for (const part of copies.filter(({ ref }) => ref.isNative)) {
    for await (const batch of readOne(part, options)) {
      for (const event of batch.flatMap((stored) => addedBy(stored, part) ?? [])) {
        if (seen.size < seen.add(`${event.id} ${event.timestamp}`).size) events.push(event);
      }
    }
  }
  return events;
}

function addSummary(summary: SummaryEvent, later: SummaryEvent): SummaryEvent {
  for (const name of COUNTS) summary[name] += later[name];
  if (later.lastTimestamp && later.lastTimestamp > (summary.lastTimestamp ?? ''))
    summary.lastTimestamp = later.lastTimestamp;
  return summary;
}

function countTools(summary: SummaryEvent, native: TranscriptEvent[]): SummaryEvent {
  for (const event of native) {
    if (event.type === 'message') summary.toolCalls += event.blocks.filter(({ type }) => type === 'tool_use').length;
    if (event.type === 'tool_result') summary.toolResults++;
    if (event.type === 'tool_result' && event.isError) summary.toolErrors++;
  }
  summary.unansweredCalls = Math.max(0, summary.toolCalls - summary.toolResults + summary.orphanResults);
  return summary;
}
