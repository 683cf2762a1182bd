// Where an archive keeps what: ARCHIVE/MACHINE/APP/COPY.0001.jsonl.gz, COPY.0002.jsonl.gz and so on.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { dataFolder } from '../../disk/data-folder.js';
import type { Source } from '../source.js';

export const ARCHIVED = 'clawparse-archive';

/** In each machine's folder. */
export const MARKER = 'clawparse-archive.json';

const PART_NAME = /^(.+)\.(\d{4,6})\.jsonl\.gz$/;
/** As `archive` names them, with a random suffix that no app's log has. */
const OWN_PART_NAME = /-[\da-f]{12}\.\d{4,6}\.jsonl\.gz$/;

/** Its `path` is its first part's. */
export interface ArchivedSource extends Source {
  parts: number;
}

export function defaultArchive(): string {
  return join(dataFolder(), 'archive');
}

export function isMachineFolder(path: string): boolean {
  return existsSync(join(path, MARKER));
}

export function isPartName(name: string): boolean {
  return name.endsWith('.gz') && OWN_PART_NAME.test(name);
}

/** `copy` is a path without the number and the extension. Parts count from 1. */
export function partPath(copy: string, number: number): string {
  return `${copy}.${String(number).padStart(4, '0')}.jsonl.gz`;
}

/** Undefined for any other file, such as a draft. */
export function parsePartPath(path: string): { copy: string; number: number } | undefined {
  const match = PART_NAME.exec(path);
  return match ? { copy: match[1]!, number: Number(match[2]) } : undefined;
}
