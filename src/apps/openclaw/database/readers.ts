// The places in a database where OpenClaw keeps a session. Their code is loaded only when one is read.
import type { SourceReader } from '../../../sources/source.js';
import type { RowCursor } from './event-table.js';

type Reader = SourceReader<{ rows: RowCursor }>;

const read: Reader['read'] = async function* (source, options) {
  yield* (await import('./stored-session.js')).readStoredSession(source, options);
};

const changesSince: Reader['changesSince'] = async (path, mark, databases) => {
  const { EventTable } = await import('./event-table.js');
  return new EventTable(await databases.open(path)).appendedSince(mark);
};

/** OpenClaw itself prefers the database to a file. */
export const DATABASE_READERS: Reader[] = [
  { kind: 'rows', read, changesSince, preference: 2 },
  { kind: 'cold', read, preference: 1 },
  { kind: 'archive', read, preference: -1 },
];
