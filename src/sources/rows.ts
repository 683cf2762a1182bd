// A session's database rows, as the lines that a JSONL file would hold.
import { encodingOf, type Damage } from '../../transforms/input/unwrap.js';
import type { AgentDatabase, Row, RowCursor } from './database.js';
import { decompressRow, tryDecompressRow } from './row-frames.js';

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

const LINE_END = Buffer.from('\n');

/** Reads in short pages. Throws `RewrittenError` if they turn out to be of different generations. */
export async function* readRows(database: AgentDatabase, sessionId: string, from?: RowCursor): AsyncGenerator<RowPage> {
  for (let cursor = from, isDone = false; !isDone;) {
    const { generation, rows, isLast } = database.page(sessionId, cursor?.seq ?? -1);
    if (rows.length === 0) {
      if (cursor?.generation !== undefined && !database.isUnchangedUpTo(sessionId, cursor)) throw new RewrittenError();
      return;
    }
    if (cursor && generation !== cursor.generation) throw new RewrittenError();
    cursor = { generation, seq: rows.at(-1)!.seq, count: (cursor?.count ?? 0) + rows.length };
    yield { chunks: await toLines(rows), cursor };
    isDone = isLast;
  }
}

async function toLines(rows: Row[]): Promise<(Buffer | Damage)[]> {
  const chunks: (Buffer | Damage)[] = [];
  let lines: Buffer[] = [];
  for (const { seq, bytes } of rows) {
    const line = bytes && (isText(bytes) ? bytes : (tryDecompressRow(bytes) ?? (await decompressRow(bytes))));
    if (Buffer.isBuffer(line)) {
      lines.push(line, LINE_END);
    } else {
      const damage =
        line?.damage ?? 'Its event is stored in a form that this clawparse does not know. Upgrade clawparse.';
      chunks.push(Buffer.concat([...lines, LINE_END]), { damage: `Row ${seq}: ${damage}` });
      lines = [];
    }
  }
  return [...chunks, Buffer.concat(lines)];
}

function isText(bytes: Buffer): boolean {
  return bytes[0] === 0x7b || (bytes[0] !== 0x28 && encodingOf(bytes) !== 'zstd');
}
