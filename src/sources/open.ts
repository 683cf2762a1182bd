import { createReadStream } from 'node:fs';
import { unwrap, type Damage } from '../../transforms/input/unwrap.js';
import type { Source } from './source.js';

const READ_BYTES = 256 * 1024;

/** The transcript in a source, as UTF-8. */
export async function* openSource(source: Source): AsyncGenerator<Buffer | Damage> {
  yield* unwrap(createReadStream(source.path, { highWaterMark: READ_BYTES }));
}
