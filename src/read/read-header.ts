import { kindOf, readHeader, roleOf, type Header } from '../../transforms/formats/openclaw/entry-fields.js';
import { createFraming } from '../../transforms/input/framing.js';
import { parseLine, type RecordSink } from '../../transforms/input/parse-line.js';
import { openSource } from '../sources/open.js';
import type { Source } from '../sources/source.js';
import type { DatabasePool } from '../sources/sqlite/database-pool.js';

const SLICE_BYTES = 1024;

/** A source's first header, read without the rest. Empty where a reply comes first: the session then has none. */
export async function scanHeader(source: Source, databases: DatabasePool): Promise<Header> {
  let header: Header | undefined;
  const sink: RecordSink = {
    record(entry) {
      const kind = kindOf(entry);
      if (kind === 'session') header ??= readHeader(entry);
      else if (kind === 'message' && roleOf(entry) === 'assistant') header ??= {};
    },
    report() {},
  };
  const framing = createFraming({ text: (text, line) => parseLine(text, line, sink), report() {} }, false);
  for await (const chunk of openSource(source, databases)) {
    if (!Buffer.isBuffer(chunk)) continue;
    for (let at = 0; at < chunk.length && !header; at += SLICE_BYTES)
      framing.write(chunk.subarray(at, at + SLICE_BYTES));
    if (header) return header;
  }
  framing.finish();
  return header ?? {};
}
