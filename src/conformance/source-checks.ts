// The checks of one source: however its lines are cut, scanned or resumed, they give the same.
import { eventSchema, type TranscriptEvent } from '../../transforms/events.js';
import { NEWLINE } from '../../transforms/input/line-cutter.js';
import type { Damage } from '../../transforms/input/to-utf8.js';
import { createReader } from '../../transforms/reader.js';
import { sumTotals } from '../../transforms/rules/usage.js';
import type { ReaderState } from '../../transforms/state-schemas.js';
import { readEvents } from '../read/read-events.js';
import { JsonLines } from '../render/json-lines.js';
import { unpackSums } from '../scan/tables/call-sums.js';
import { unpackTables, type SourceTables } from '../scan/tables/source-tables.js';
import { Indexer, type Resume } from '../scan/indexer.js';
import { readWhole } from '../sources/read-source.js';
import { sourceName, type Source } from '../sources/source.js';
import { checkEqual } from './content.js';

type Input = Buffer | Damage;

/** It is prime, so that the cuts fall anywhere in a line. */
const CHUNK_BYTES = 97;
/** An index is resumed at no more places than this, since each costs a whole read. */
const MAX_RESUMPTIONS = 40;

/** Returns its events. */
export async function checkSource(source: Source): Promise<TranscriptEvent[]> {
  const name = sourceName(source);
  const events: TranscriptEvent[] = [];
  for await (const event of readEvents(source)) {
    const stored = asStored(event);
    checkEqual(`An event of ${name} does not fit the schema`, eventSchema.parse(stored), stored);
    events.push(event);
  }

  const lines = await linesOf(source);
  const whole = eventsOf([lines]);
  checkEqual(`${name} reads otherwise in small chunks`, eventsOf([lines.flatMap(chunksOf)]), whole);
  checkEqual(`${name} reads otherwise from a checkpoint`, eventsOf(lines.map((line) => [line])), whole);
  checkEqual(`${name} reads otherwise when it is scanned`, scannedEventsOf(lines), whole);

  const tables = indexOf(lines, new Indexer());
  const parsed = indexOf(lines, new Indexer(undefined, undefined, null));
  checkEqual(`${name} is indexed otherwise when it is scanned`, tablesOf(tables), tablesOf(parsed));
  checkEqual(`The index of ${name} differs from a full read`, figuresOf(tables), figuresIn(whole));
  for (let cut = 1; cut < lines.length; cut += Math.ceil(lines.length / MAX_RESUMPTIONS)) {
    checkEqual(`${name} is indexed otherwise from line ${cut + 1} on`, tablesOf(resumed(lines, cut)), tablesOf(tables));
  }
  return events;
}

async function linesOf(source: Source): Promise<Input[]> {
  const lines: Input[] = [];
  for await (const input of readWhole(source)) {
    if (!Buffer.isBuffer(input)) lines.push(input);
    for (let start = 0; Buffer.isBuffer(input) && start < input.length;) {
      lines.push(Buffer.from(input.subarray(start, (start = input.indexOf(NEWLINE, start) + 1 || input.length))));
    }
  }
  return lines;
}

function chunksOf(input: Input): Input[] {
  if (!Buffer.isBuffer(input)) return [input];
  const count = Math.ceil(input.length / CHUNK_BYTES);
  return Array.from({ length: count }, (_, at) => input.subarray(at * CHUNK_BYTES, (at + 1) * CHUNK_BYTES));
}

/** Each run of input goes to a new reader, which carries on from the stored state of the one before. */
function eventsOf(runs: Input[][]): TranscriptEvent[] {
  const events: TranscriptEvent[] = [];
  let state: ReaderState | undefined;
  const open = () => createReader((event) => events.push(asStored(event)), {}, {}, state);
  for (const run of runs) {
    const reader = open();
    for (const input of run) reader.write(input);
    state = asStored(reader.state());
  }
  open().finish();
  return events;
}

/** As the pipe gives them. Each line comes alone, so a lazy value that a format keeps outside its state is lost. */
function scannedEventsOf(lines: Input[]): TranscriptEvent[] {
  const output = new JsonLines();
  const reader = createReader((event) => output.add(event), {}, { scanning: 'spans' });
  for (const line of lines) reader.write(line);
  reader.finish();
  return JSON.parse(`[${String(output.take()).trimEnd().replaceAll('\n', ',')}]`) as TranscriptEvent[];
}

function indexOf(lines: Input[], indexer: Indexer, { canResume = false } = {}): SourceTables {
  for (const line of lines) indexer.write(line);
  if (canResume) indexer.keepState({});
  indexer.end();
  return unpackTables(indexer.pack());
}

function resumed(lines: Input[], cut: number): SourceTables {
  const earlier = indexOf(lines.slice(0, cut), new Indexer(), { canResume: true });
  if (!earlier.canResume) return indexOf(lines, new Indexer());
  return indexOf(lines.slice(cut), new Indexer(earlier, earlier.resume as Resume));
}

function tablesOf({ head, calls, tools, turns, names }: SourceTables): unknown {
  return { head, calls, tools, turns, names };
}

function figuresOf({ sessions }: SourceTables): unknown {
  return sessions.map(({ messages, sums }) => {
    const { calls, totalTokens } = sumTotals(unpackSums(sums).map(({ totals }) => totals));
    return { messages, calls, totalTokens };
  });
}

function figuresIn(events: TranscriptEvent[]): unknown {
  return events
    .filter((event) => event.type === 'summary')
    .map(({ messages, usage: { calls, totalTokens } }) => ({ messages, calls, totalTokens }));
}

function asStored<Value>(value: Value): Value {
  return JSON.parse(JSON.stringify(value)) as Value;
}
