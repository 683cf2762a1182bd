// The reader, run again from a checkpoint, so that a new message does not cost a read of the whole session.
import type { TranscriptEvent } from '../../../transforms/events.js';
import { createReader, type Reader } from '../../../transforms/reader.js';
import type { ReaderState } from '../../../transforms/state-schemas.js';
import { sessionFinder } from '../../read/session-ref.js';
import { PIECE_BYTES } from '../../../transforms/limits.js';
import { readSource } from '../../sources/read-source.js';
import { sourceName, type Cursor, type Step } from '../../sources/source.js';
import { DatabasePool } from '../../sources/sqlite/database-pool.js';
import { hasSeveralParts } from '../../store/sessions/copies.js';
import { readSession } from '../../store/sessions/read-session.js';
import type { StoredSession } from '../../store/sessions/stored-session.js';
import type { Batch, SessionReader } from './collection.js';
import { readEnd } from './read-end.js';

interface Checkpoint {
  file: string;
  cursor: Cursor;
  reader: ReaderState;
  count: number;
}

/** `current` gives the session as it now stands, since a reset or a migration moves it. */
export function resumingReader(current: () => StoredSession): SessionReader {
  let saved: Checkpoint | undefined;
  let isFirst = true;
  return async function* () {
    const stored = current();
    const { session, copies } = stored;
    if (hasSeveralParts(copies)) {
      saved = undefined;
      return yield* readAgain(stored);
    }
    const end = isFirst ? readEnd(stored) : [];
    isFirst = false;
    if (end.length > 0) yield { from: 0, events: end, isOnlyEnd: true };

    const file = sourceName(session.source);
    // Where a source holds several sessions, only a read from its start can tell which one an entry is in.
    if (saved?.file !== file || copies[0].digest.sessions.length > 1) saved = undefined;
    const found: TranscriptEvent[] = [];
    let count = saved?.count ?? 0;
    let cursor: Cursor | undefined;

    function start(state?: ReaderState): Reader {
      const find = sessionFinder([copies[0]]);
      return createReader((event) => find(event) && found.push(event), { file }, {}, state);
    }

    let reader = start(saved?.reader);
    function save(): void {
      if (cursor && reader.isBetweenRecords) saved = { file, cursor, reader: reader.state(), count };
    }

    const databases = new DatabasePool();
    const options = {
      databases,
      from: saved?.cursor,
      cursors: 'ends',
      buffer: Buffer.allocUnsafe(PIECE_BYTES),
    } as const;
    try {
      for await (const step of readSource(session.source, options)) {
        if (step.isFromStart) [reader, count, saved, cursor] = [start(), 0, undefined, undefined];
        if (cursor?.file && isUnfinishedLine(step)) save();
        reader.write(step.input);
        cursor = step.cursor;
        const from = count;
        count += found.length;
        yield { from, events: found.splice(0) };
      }
    } finally {
      databases.close();
    }
    save();
    reader.finish();
    // A last line that is cut short may only be unfinished.
    const events = found.filter(({ type }) => type !== 'summary' && (type !== 'diagnostic' || session.archived));
    yield { from: count, events };
  };
}

/** The parts of a session are woven by time, so what is new may belong anywhere in it. */
async function* readAgain(stored: StoredSession): AsyncGenerator<Batch> {
  let from = 0;
  for await (const batch of readSession(stored, 'all')) {
    const events = batch.filter(({ type }) => type !== 'summary');
    yield { from, events };
    from += events.length;
  }
}

/** A piece of a long line has no cursor either, but there can be many of those, and a checkpoint takes a while. */
function isUnfinishedLine({ cursor, input }: Step): boolean {
  return !cursor && Buffer.isBuffer(input) && input.length < PIECE_BYTES / 2;
}
