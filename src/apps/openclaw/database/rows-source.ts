// A session's database rows, as the lines that a JSONL file would hold.
import type { Damage } from '../../../../transforms/input/to-utf8.js';
import type { SourceStep } from '../../../sources/source.js';
import type { Database } from '../../../sources/sqlite/database.js';
import { EventTable, type Page, type RowCursor } from './event-table.js';
import { LineBuffer, lineOf, quickLineOf } from './row-lines.js';

export type Step = SourceStep<{ rows: RowCursor }>;

/** A busy session can be rewritten again while it is being read again. */
const MAX_RESTARTS = 8;

/** Returns false if the session has no rows. */
export async function* readRows(
  database: Database,
  sessionId: string,
  from: RowCursor | undefined,
  buffer: Buffer | undefined,
): AsyncGenerator<Step, boolean> {
  const table = new EventTable(database);
  let cursor = from && table.countsUpTo(sessionId, from) ? from : undefined;
  for (let restarts = 0; restarts <= MAX_RESTARTS;) {
    const page = table.page(sessionId, cursor);
    if (page?.rows.length === 0) return cursor !== undefined;
    if (page && (yield* readPage(table, sessionId, page, new LineBuffer(buffer), cursor === undefined))) {
      if (page.isLast) return true;
      cursor = page.cursor;
    } else {
      cursor = undefined;
      restarts++;
    }
  }
  throw new Error('the session keeps being rewritten while it is read. Try again');
}

/** Returns false if a row went before it could be fetched. */
async function* readPage(
  table: EventTable,
  sessionId: string,
  { rows, cursor }: Page,
  lines: LineBuffer,
  isFromStart: boolean,
): AsyncGenerator<Step, boolean> {
  function step(input: Buffer | Damage, after?: RowCursor): Step {
    const taken = { input, cursor: after && { rows: after }, isFromStart };
    isFromStart = false;
    return taken;
  }

  for (const { seq, bytes: paged } of rows) {
    if (lines.isFull) yield step(lines.take());
    const bytes = paged === 'large' ? table.fetch(sessionId, seq, cursor?.generation) : paged;
    if (paged && !bytes) return false;
    const line = quickLineOf(bytes) ?? (await lineOf(bytes));
    // A row that cannot be read is an empty line, and then its damage.
    lines.add(Buffer.isBuffer(line) ? line : Buffer.alloc(0));
    if (Buffer.isBuffer(line)) continue;
    yield step(lines.take());
    yield step({ damage: `Row ${seq}: ${line.damage}` });
  }
  yield step(lines.take(), cursor);
  return true;
}
