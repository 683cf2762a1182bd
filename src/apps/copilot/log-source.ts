// A session's log with its rows of usage, which for some releases are the only record of a request's tokens. The rows
// that are new become a field of the next line, so that every line keeps its number.
import { basename, dirname, join } from 'node:path';
import { originIn } from '../../../transforms/formats/copilot/forks.js';
import type { Database, ReadFile, Source, SourceOptions, SourceStep } from '../../index.js';
import { DATABASE, readRows, withAnyRows } from './usage-rows.js';

const NEWLINE = 0x0a;
const RECORD_START = /^\{\s*"/m;
const FORK_NOTE = /"infoType": ?"fork"/;

/** The rows that have been given. */
interface Given {
  lastId: number;
  /** The sessions that it was forked from, if they had rows. */
  origins: string[];
}

export interface Cursor {
  log: object;
  given: Given | undefined;
}

export async function* readLog(
  source: Source,
  options: SourceOptions<Cursor>,
  readFile: ReadFile,
): AsyncGenerator<SourceStep<Cursor>> {
  const { path } = source;
  const folder = dirname(path);
  const id = basename(folder);
  const database = await options.databases.open(join(folder, '../..', DATABASE));
  let given = options.from?.given;
  if (given && withAnyRows(database, given.origins).length < given.origins.length) given = undefined;

  let hasStep = false;
  let rows: string[] = [];
  let next = given;
  for await (const step of readFile(path, { ...options, from: given && options.from?.log })) {
    const isFromStart = step.isFromStart === true;
    // Only now, so that the rows are no older than the lines.
    if (isFromStart || !hasStep) {
      if (isFromStart) given = undefined;
      const origins =
        isFromStart && isFork(step.input) ? await originsOf(readFile(path, { databases: options.databases })) : [];
      [rows, next] = rowsAfter(given, id, origins, database);
    }
    hasStep = true;
    const input = rows.length > 0 ? withRows(step, rows) : step.input;
    if (input) [rows, given] = [[], next];
    yield { ...step, input: input ?? step.input, cursor: step.cursor && { log: step.cursor, given } };
  }
  // A row can be the last that a run wrote, and then has no line to go with.
  if (!hasStep && given && !options.isTailing && readRows(database, id, given.lastId).json)
    yield* readLog(source, { ...options, from: undefined }, readFile);
}

function rowsAfter(given: Given | undefined, id: string, forks: Fork[], database: Database): [string[], Given] {
  const own = readRows(database, id, given?.lastId ?? 0);
  const copied = forks.map(({ origin, time }) => readRows(database, origin, 0, time));
  const origins = given?.origins ?? forks.filter((_, at) => copied[at]!.json).map(({ origin }) => origin);
  const next = { origins, lastId: own.lastId };
  return [[...copied, own].flatMap(({ json }) => json ?? []), next];
}

/** Undefined where the step has no line that begins as a record does. */
function withRows({ input, isUnfinished }: SourceStep, rows: string[]): Buffer | undefined {
  if (!Buffer.isBuffer(input) || isUnfinished) return undefined;
  const at = input.toString('latin1', 0, 4096).search(RECORD_START) + 1;
  if (at === 0) return undefined;
  const field = Buffer.from(`"usageRows":{"rows":[${rows.join()}]},`);
  return Buffer.concat([input.subarray(0, at), field, input.subarray(at)]);
}

/** A fork's header has the time of the fork, and the record after it is older. */
function isFork(input: SourceStep['input']): boolean {
  if (!Buffer.isBuffer(input)) return false;
  const second = input.indexOf(NEWLINE) + 1;
  const [header, first] = [input.subarray(0, second), input.subarray(second, input.indexOf(NEWLINE, second))].map(
    recordIn,
  );
  return !header || !first || String(first.timestamp) < String(header.timestamp);
}

interface Fork {
  origin: string;
  time: string;
}

/** A note ends the copy of each session that it descends from. */
async function originsOf(steps: ReturnType<ReadFile>): Promise<Fork[]> {
  const forks: Fork[] = [];
  let rest = '';
  for await (const { input } of steps) {
    const lines = (rest + (Buffer.isBuffer(input) ? input.toString('latin1') : '\n')).split('\n');
    rest = lines.pop()!;
    for (const line of lines.filter((text) => FORK_NOTE.test(text))) {
      const { type, data, timestamp } = recordIn(Buffer.from(line, 'latin1')) ?? {};
      const origin = type === 'session.info' ? originIn(String(data?.message)) : undefined;
      if (origin !== undefined) forks.push({ origin, time: String(timestamp) });
    }
  }
  return forks;
}

function recordIn(line: Buffer): { type?: unknown; timestamp?: unknown; data?: { message?: unknown } } | undefined {
  try {
    return JSON.parse(line.toString()) as object;
  } catch {
    // The decoder reports it.
    return undefined;
  }
}
