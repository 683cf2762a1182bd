import type { MessageEvent, SessionEvent } from '../../transforms/events.js';
import { createReader } from '../../transforms/reader.js';
import { readWhole } from '../sources/read-source.js';
import type { Source } from '../sources/source.js';
import { DatabasePool } from '../sources/sqlite/database-pool.js';

/** Small, so that little is decoded past the header. */
const SLICE_BYTES = 1024;

/** A source's first header: the reader, stopped early. Undefined where a reply comes first. */
export async function readHeaderOf(source: Source, databases: DatabasePool): Promise<SessionEvent | undefined> {
  let first: SessionEvent | MessageEvent | undefined;
  const reader = createReader((event) => {
    if (event.type === 'session' || (event.type === 'message' && event.role === 'assistant')) first ??= event;
  });
  for await (const input of readWhole(source, databases)) {
    if (!Buffer.isBuffer(input)) reader.write(input);
    else
      for (let at = 0; at < input.length && !first; at += SLICE_BYTES)
        reader.write(input.subarray(at, at + SLICE_BYTES));
    if (first) break;
  }
  if (!first) reader.finish();
  return first?.type === 'session' ? first : undefined;
}
