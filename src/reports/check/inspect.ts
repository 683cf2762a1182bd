import { describeForeign, FOREIGN_SAMPLE_BYTES } from '../../../transforms/formats/foreign.js';
import type { Damage } from '../../../transforms/input/to-utf8.js';
import { unpackTables } from '../../scan/tables/source-tables.js';
import type { Fault } from '../../scan/tables/faults.js';
import { Indexer } from '../../scan/indexer.js';
import type { UnknownTally } from '../../scan/tables/unknown-types.js';

/** The faults of input that the store knows no session in, in order of line, and what was not understood. */
export async function inspect(
  input: AsyncIterable<Buffer | Damage>,
): Promise<{ faults: Fault[]; unknown: UnknownTally[] }> {
  const indexer = new Indexer();
  let sample = Buffer.alloc(0);
  for await (const chunk of input) {
    const room = FOREIGN_SAMPLE_BYTES - sample.length;
    if (room > 0 && Buffer.isBuffer(chunk)) sample = Buffer.concat([sample, chunk.subarray(0, room)]);
    indexer.write(chunk);
  }
  indexer.end();
  const { head, sessions, notes } = unpackTables(indexer.pack());
  // Every line of some other kind of file would be called damaged, which says less than naming the kind.
  const faults = sessions.length > 0 || sample[0] === 0x7b ? notes.faults.map(([, fault]) => fault) : [];
  if (sessions.length === 0) faults.push(['no-transcript', 1, describeForeign(sample)]);
  return { faults: faults.sort((a, b) => a[1] - b[1]), unknown: (sessions.length > 0 && head.unknown) || [] };
}
