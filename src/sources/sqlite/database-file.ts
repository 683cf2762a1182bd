// Tells a database from a transcript without opening it as a file. Closing any descriptor of a file drops every POSIX
// lock that the process holds on it, and the host may have this database open.
import { existsSync } from 'node:fs';
import { connect, isBusy } from './connection.js';

const DATABASE_NAME = /\.(?:sqlite3?|db)(?:-wal|-shm|-journal)?$|-(?:wal|shm)$/;
const TRANSCRIPT_NAME = /\.(?:nd)?jsonl?(?:\.[^\\/]*)?$/;
const SMALLEST_PAGE_BYTES = 512;

export function hasDatabaseName(path: string): boolean {
  return DATABASE_NAME.test(path);
}

/** False for nearly every transcript, at no cost. */
export function mayBeDatabase(path: string, size: number): boolean {
  return hasDatabaseName(path) || (size > 0 && size % SMALLEST_PAGE_BYTES === 0 && !TRANSCRIPT_NAME.test(path));
}

export async function isDatabase(path: string): Promise<boolean> {
  if (hasDatabaseName(path) || existsSync(`${path}-wal`) || existsSync(`${path}-journal`)) return true;
  try {
    (await connect(path)).close();
    return true;
  } catch (error) {
    return isBusy(error);
  }
}
