// Writes one table of a store, for another program to query.
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { streamToFile, type Chunk } from '../disk/stream-to-file.js';
import type { Coverage, Query } from '../reports/query.js';
import { estimatorFor, type EstimateOptions } from '../reports/usage/call-figures.js';
import { reportUsage, type UnpricedModel } from '../reports/usage/usage.js';
import type { Filters } from '../store/filters.js';
import { resolveNames } from '../store/select.js';
import { Store, type Snapshot } from '../store/store.js';
import { EXPORT_FORMATS, formatOfFile, TABLE_NAMES, type ExportFormat, type TableName } from './options.js';
import { calls } from './tables/calls.js';
import { sessions } from './tables/sessions.js';
import type { Cell, Column, Mask, Table } from './tables/table.js';
import { tools } from './tables/tools.js';
import { turns } from './tables/turns.js';

export interface ExportOptions extends Filters, EstimateOptions {
  /** A file, which is replaced once all is written; or a stream, which is left open. */
  out: string | Writable;
  /** By default that of the file's extension, else `json`. */
  format?: ExportFormat | undefined;
  /** For the sessions that no archive names. By default, this machine's name. */
  machine?: string | undefined;
  /** Masks secrets in the text columns. */
  redact?: boolean | undefined;
}

export interface ExportResult extends Coverage {
  rows: number;
  /** The models with calls that add nothing to `totalCost`, as in `usageReport`. */
  unpricedModels: UnpricedModel[];
}

type Writer = (columns: Column[], rows: Iterable<Cell[]>) => Iterable<Chunk>;

const TABLES: Record<TableName, Table> = { calls, turns, tools, sessions };

const WRITERS: Record<ExportFormat, () => Promise<Writer>> = {
  json: async () => (await import('./writers/text.js')).jsonLines,
  csv: async () => (await import('./writers/text.js')).csvLines,
  parquet: async () => (await import('./writers/parquet.js')).parquetChunks,
};

/** Writes the calls, turns, tool calls or sessions of a store. A sum of any usage column equals `usageReport`'s total. */
export async function exportTable(table: TableName, query: Query & ExportOptions): Promise<ExportResult> {
  const { out, redact } = query;
  if (!out) throw new TypeError('`out` takes the path of a file, or a writable stream.');
  const format = query.format ?? (typeof out === 'string' ? formatOfFile(out) : 'json');
  if (!TABLE_NAMES.includes(table))
    throw new RangeError(`There is no table "${table}". Use: ${TABLE_NAMES.join(', ')}.`);
  if (!EXPORT_FORMATS.includes(format))
    throw new RangeError(`There is no format "${format}". Use: ${EXPORT_FORMATS.join(', ')}.`);
  const redactor = redact ? new (await import('../../transforms/redact/redactor.js')).Redactor() : undefined;
  const snapshot = await new Store(query).read();
  const options = { ...resolveNames(snapshot.sessions, query), format, mask: redactor?.redact.bind(redactor) };
  return writeTable(snapshot, table, options, (chunks) =>
    typeof out === 'string' ? streamToFile(out, chunks) : pipeline(chunks, out, { end: false }),
  );
}

/** `write` pulls the chunks, so rows are made no faster than it takes them. */
export async function writeTable(
  snapshot: Snapshot,
  name: TableName,
  options: Omit<ExportOptions, 'out' | 'redact'> & { format: ExportFormat; mask: Mask | undefined },
  write: (chunks: Iterable<Chunk>) => Promise<void>,
): Promise<ExportResult> {
  const { format, machine, mask } = options;
  const { unpricedModels, complete, problems, gaps, searched } = await reportUsage(snapshot, { ...options, by: [] });
  const estimator = await estimatorFor(snapshot.sessions, options);
  const table = TABLES[name];
  const result = { rows: 0, unpricedModels, complete, problems, gaps, searched };
  function* counted(): Generator<Cell[]> {
    for (const row of table.rows({ sessions: snapshot.sessions, filters: options, estimator, machine }, mask)) {
      result.rows++;
      yield row;
    }
  }
  await write((await WRITERS[format]())(table.columns, counted()));
  return result;
}
