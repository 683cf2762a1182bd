import { existsSync, readdirSync, statSync } from 'node:fs';

/** For telling whose folder it is. None where it cannot be read. */
export function namesIn(folder: string): string[] {
  try {
    return existsSync(folder) ? readdirSync(folder) : [];
  } catch {
    return [];
  }
}

/** When a database was last written to. A reader may leave an empty log beside it. */
export function writtenAt(path: string): number {
  const files = [path, `${path}-wal`].map((file) => statSync(file, { throwIfNoEntry: false }));
  return Math.max(...files.map((stats) => (stats?.size ? stats.mtimeMs : 0)));
}

/** Undefined for a file or folder that is not there, as one that OpenCode has just deleted or is yet to make. */
export function ifPresent<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}
