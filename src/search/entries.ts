// Decodes the lines of a source that may hold a match.
import type { TranscriptEvent } from '../../transforms/events.js';
import { createRecordDecoder } from '../../transforms/formats/decoder.js';
import { entryTime, messageTime } from '../../transforms/formats/openclaw/entry-fields.js';
import { WRAPPER_NAME } from '../../transforms/formats/openclaw/wrapped-tool.js';
import { Framer } from '../../transforms/input/framer.js';
import { LineCutter, NEWLINE, type LineSink } from '../../transforms/input/line-cutter.js';
import { parseLine, type RecordSink } from '../../transforms/input/parse-line.js';
import { SMALL_LINE_BYTES } from '../../transforms/limits.js';
import { createSessionStages } from '../../transforms/session-stages.js';
import { openSource } from '../sources/open.js';
import type { Source } from '../sources/source.js';
import type { DatabasePool } from '../sources/sqlite/database-pool.js';
import { passagesOf, type Passage } from './passages.js';
import type { Prefilter } from './prefilter.js';

export interface Entry {
  id: string | undefined;
  passages: Passage[];
  line: number;
  /** The message's own, which its copies keep. */
  time: number | undefined;
  /** Which of the source's sessions it is in. Known only where no line is skipped. */
  ordinal: number;
  /** A tool result that only its call can give a name. */
  needsCall: boolean;
}

/** In batches. Lines that the prefilter stops are skipped, until one turns out to be needed after all. */
export async function* readEntries(source: Source, pool: DatabasePool, prefilter?: Prefilter): AsyncGenerator<Entry[]> {
  let from: number | undefined;
  for await (const batch of decode(source, pool, prefilter)) {
    from = prefilter && batch.find(({ needsCall }) => needsCall)?.line;
    yield batch.filter(({ line }) => line < (from ?? Infinity));
    if (from !== undefined) break;
  }
  if (from === undefined) return;
  for await (const batch of decode(source, pool)) yield batch.filter(({ line }) => line >= from);
}

async function* decode(source: Source, pool: DatabasePool, prefilter?: Prefilter): AsyncGenerator<Entry[]> {
  const entries: Entry[] = [];
  const records = createEntrySink(entries);
  const framer = new Framer({ text: (text, line) => parseLine(text, line, records), report() {} });
  const cutter = new LineCutter(prefilter ? skipping(framer, prefilter) : framer, SMALL_LINE_BYTES);
  for await (const chunk of openSource(source, pool)) {
    if (Buffer.isBuffer(chunk)) {
      cutter.write(chunk);
    } else {
      cutter.finish();
      framer.breakOff(chunk);
    }
    if (entries.length > 0) yield entries.splice(0);
  }
  cutter.finish();
  yield entries;
}

function createEntrySink(entries: Entry[]): RecordSink {
  let ordinal = 0;
  let time: number | undefined;
  let linked: TranscriptEvent;
  const chain = createSessionStages((event) => (event.type === 'summary' ? ordinal++ : (linked = event)));
  const decoder = createRecordDecoder(
    (stored) => {
      chain.write({ ...stored });
      const isResult = stored.type === 'tool_result';
      const needsCall = isResult && (!stored.toolName || stored.toolName === WRAPPER_NAME);
      // A result that names its tool is taken as stored, so that it reads the same whether or not its call was skipped.
      const passages = passagesOf(isResult && !needsCall ? stored : linked);
      entries.push({ id: stored.id, passages, line: stored.line!, time, ordinal, needsCall });
    },
    { lineNumbers: true },
  );
  return {
    report() {},
    record(record, line, text) {
      time = messageTime(record) ?? entryTime(record);
      decoder.record(record, line, text);
    },
  };
}

function skipping(framer: Framer, prefilter: Prefilter): LineSink {
  return {
    longLine: (piece) => framer.longLine(piece),
    lines(bytes) {
      for (let start = 0; start < bytes.length;) {
        const end = bytes.indexOf(NEWLINE, start) + 1;
        const line = bytes.subarray(start, end);
        if (framer.isBetweenRecords && standsAlone(line) && !prefilter.passes(line)) framer.skipLines(1);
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
