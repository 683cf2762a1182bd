// A session's entries can lie in several sources: its transcript, files that it goes on in, and native logs.
import type { SummaryEvent, TranscriptEvent } from '../../../transforms/events.js';
import { readBatches, type ReadOptions } from '../../read/read-events.js';
import { NativeMerge } from './native-merge.js';
import { hasSeveralParts, partFinder, type Copies, type Part } from '../../parts/copies.js';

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
  const merge = new NativeMerge();
  const summaries = new Map<Part, SummaryEvent>();
  yield* merge.join(copies, async function* (part) {
    for await (const batch of readOne(part, options)) {
      const last = batch.at(-1);
      if (last?.type === 'summary' && !part.ref.isNative) summaries.set(part, last);
      yield batch;
    }
  });
  if (!summaries.has(copies[0])) return;
  const summary = addSummary([...summaries.values()].reduce(addSummary), merge.counts);
  summary.unansweredCalls = Math.max(0, summary.toolCalls - summary.toolResults + summary.orphanResults);
  yield [...merge.finish(), summary];
}

/** A source can hold several sessions; each ends with its summary. */
async function* readOne(part: Part, options: ReadOptions): AsyncGenerator<TranscriptEvent[]> {
  const isInPart = partFinder(part);
  for await (const batch of readBatches(part.ref.source, options)) {
    const events = batch.filter(isInPart);
    const end = events.findIndex(({ type }) => type === 'summary');
    if (end >= 0) return yield events.slice(0, end + 1);
    yield events;
  }
}

function addSummary(summary: SummaryEvent, later: Partial<SummaryEvent>): SummaryEvent {
  for (const name of COUNTS) summary[name] += later[name] ?? 0;
  if (later.lastTimestamp && later.lastTimestamp > (summary.lastTimestamp ?? ''))
    summary.lastTimestamp = later.lastTimestamp;
  return summary;
}
