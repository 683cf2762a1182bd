// A session's database rows, as the lines that a JSONL file would hold.
import type { Damage } from '../../../transforms/input/to-utf8.js';
import type { AgentDatabase, RowCursor } from './database.js';

export type { RowCursor };

export interface RowPage {
  chunks: (Buffer | Damage)[];
  /** Just after these rows. */
  cursor: RowCursor;
}

export class RewrittenError extends Error {
  constructor() {
    super('the session was rewritten while it was being read. Try again');
  }
}

/** Reads in short pages. Throws `RewrittenError` if they turn out to be of different generations. */
export async function* readRows(database: AgentDatabase, sessionId: string, from?: RowCursor): AsyncGenerator<RowPage> {
  // It brings the zstd decoder, which a read of plain files does not need.
  const { linesOf } = await import('./row-lines.js');
  for (let cursor = from, isDone = false; !isDone;) {
    const { generation, rows, isLast } = database.page(sessionId, cursor?.seq ?? -1);
    if (rows.length === 0) {
      if (cursor?.generation !== undefined && !database.isUnchangedUpTo(sessionId, cursor)) throw new RewrittenError();
      return;
    }
    if (cursor && generation !== cursor.generation) throw new RewrittenError();
    cursor = { generation, seq: rows.at(-1)!.seq, count: (cursor?.count ?? 0) + rows.length };
    yield { chunks: await linesOf(rows), cursor };
    isDone = isLast;
  }
}
