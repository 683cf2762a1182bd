// What can be exported, and how.
import { extname } from 'node:path';

export const TABLE_NAMES = ['calls', 'turns', 'tools', 'sessions'] as const;
export const EXPORT_FORMATS = ['json', 'csv', 'parquet'] as const;

export type TableName = (typeof TABLE_NAMES)[number];
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

const EXTENSIONS: Record<string, ExportFormat> = {
  '': 'json',
  '.json': 'json',
  '.jsonl': 'json',
  '.ndjson': 'json',
  '.csv': 'csv',
  '.parquet': 'parquet',
};

/** Throws where the name promises something else, as `calls.csv.gz` does. */
export function formatOfFile(path: string): ExportFormat {
  const format = EXTENSIONS[extname(path).toLowerCase()];
  if (format) return format;
  throw new RangeError(`The name ${path} tells no format. Give one, or end it in .${EXPORT_FORMATS.join(', .')}.`);
}
