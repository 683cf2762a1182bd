// The store's cached totals, for the status line. Reading the index would take too long, so the status line adds what
// its session has logged since. The file is as disposable as the index.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import VERSION from '#generated/version';
import { hashText } from '../../../transforms/rules/hash.js';
import { writeAtomically } from '../../disk/atomic-write.js';
import { defaultCacheFolder } from '../../store/index/cache-folder.js';
import type { UsageFigures } from '../usage/usage.js';

export interface Tally {
  version: string;
  countedAt: number;
  /** The day that `today` is of begins at this time. */
  dayStart: number;
  today: UsageFigures;
  /** Those that have had a status line, the latest first. */
  sessions: SessionTally[];
}

export interface SessionTally {
  transcript: string;
  /** With its sub-agents'. */
  usage: UsageFigures;
  /** How many bytes of each log were counted. */
  sizes: Record<string, number>;
  /** A log that appears later may begin with copies of calls up to this time. */
  updated: number;
}

export function tallyFile(roots: string[]): string {
  return join(defaultCacheFolder(), `status-${hashText(roots.join('\n')).toString(16)}.json`);
}

export function readTally(file: string): Tally | undefined {
  try {
    const tally = JSON.parse(readFileSync(file, 'utf8')) as Tally;
    return tally.version === VERSION && Array.isArray(tally.sessions) ? tally : undefined;
  } catch {
    return undefined;
  }
}

export function writeTally(file: string, tally: Omit<Tally, 'version'>): void {
  try {
    writeAtomically(file, [JSON.stringify({ ...tally, version: VERSION })], { durable: false });
  } catch {
    // As with the index, a cache that cannot be written only costs time.
  }
}
