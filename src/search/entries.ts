// The reader, with a filter that skips the lines which cannot hold a match.
import type { TranscriptEvent } from '../../transforms/events.js';
import { conventions } from '../../transforms/formats/conventions.js';
import { Framer } from '../../transforms/input/framer.js';
import { NEWLINE, type LineSink } from '../../transforms/input/line-cutter.js';
import { createReader } from '../../transforms/reader.js';
import { readTime } from '../../transforms/rules/time.js';
import { ToolPairing } from '../../transforms/rules/tool-pairing.js';
import { sessionFinder, type SessionRef } from '../parts/session-ref.js';
import { readWhole } from '../sources/read-source.js';
import { DatabasePool } from '../sources/sqlite/database-pool.js';
import { passagesOf, type Passage } from './passages.js';

export interface Entry {
  id: string | undefined;
  passages: Passage[];
  line: number;
  time: number | undefined;
  /** The message's own time, which its copies keep. */
  ownTime: number | undefined;
  /** The session that it is in. */
  ref: SessionRef | undefined;
}

/** Whether a line may hold a match. */
export type LineFilter = (line: Buffer) => boolean;

type Held = { ref: SessionRef };

/** A batch ends early, with this, at a result whose call was skipped: only that can name its tool for certain. */
type Batch = { entries: Entry[]; needsCallAt?: number };

/** The entries of a source's sessions, in batches. Only a source that holds one session can be filtered. */
export async function* readEntries(
  sessions: Held[],
  pool: DatabasePool,
  prefilter?: LineFilter,
): AsyncGenerator<Entry[]> {
  let from: number | undefined;
  for await (const { entries, needsCallAt } of decode(sessions, pool, prefilter)) {
    yield entries;
    if ((from = needsCallAt) !== undefined) break;
  }
  if (from === undefined) return;
  for await (const { entries } of decode(sessions, pool)) yield entries.filter(({ line }) => line >= from);
}

async function* decode(sessions: Held[], pool: DatabasePool, prefilter?: LineFilter): AsyncGenerator<Batch> {
  const findSession = sessionFinder(sessions);
  const pairing = new ToolPairing<true>();
  let batch: Batch = { entries: [] };
  let recordTime: number | undefined;

  function add(event: TranscriptEvent): void {
    const ref = findSession(event)?.ref;
    pairing.follow(event, () => true);
    const { id, line = 0 } = event;
    if (prefilter && event.type === 'tool_result' && !event.linked) batch.needsCallAt ??= line;
    const passages = batch.needsCallAt === undefined ? passagesOf(event) : [];
    if (passages.length === 0) return;
    const time = readTime(event.timestamp);
    const ownTime = event.type === 'message' ? readTime(event.messageTimestamp) : recordTime;
    batch.entries.push({ id, passages, line, time, ownTime: ownTime ?? time, ref });
  }

  const reader = createReader(
    add,
    { lineNumbers: true },
    {
      onInput: (input) => (recordTime = 'record' in input ? conventions.ownTimeIn(input.record) : undefined),
      // A call's result is never skipped: the call would stay open, and take the result of a later one with its id.
      fastPath:
        prefilter &&
        ((framer, decoder) =>
          skipping(framer, (line) => decoder.current?.hasLoneLines === true && pairing.size === 0 && !prefilter(line))),
    },
  );
  for await (const input of readWhole(sessions[0]!.ref.source, pool)) {
    reader.write(input);
    yield batch;
    batch = { entries: [] };
  }
  reader.finish();
  yield batch;
}

function skipping(framer: Framer, canSkip: (line: Buffer) => boolean): LineSink {
  return {
    longLine: (piece) => framer.longLine(piece),
    lines(bytes) {
      for (let start = 0; start < bytes.length;) {
        const end = bytes.indexOf(NEWLINE, start) + 1;
        const line = bytes.subarray(start, end);
        if (framer.isBetweenRecords && standsAlone(line) && canSkip(line)) framer.skipLines(1);
        else framer.lines(line);
        start = end;
      }
    },
  };
}

/** The framer takes a line from `{` to `}` by itself, so skipping it cannot change how later lines are read. */
function standsAlone(line: Buffer): boolean {
  return line[0] === 0x7b && line[line.length - (line[line.length - 2] === 0x0d ? 3 : 2)] === 0x7d;
}
