import type { Damage } from '../../../transforms/input/to-utf8.js';
import { parseWhole } from '../../read/read-events.js';
import { faultsExtract, type Fault } from '../../scan/extracts/faults.js';
import { LineRuler } from '../../scan/extracts/line-ruler.js';

/** The faults of input that the store knows no session in. */
export async function inspect(input: AsyncIterable<Buffer | Damage>): Promise<Fault[]> {
  const reducer = faultsExtract.create();
  const ruler = new LineRuler((line, bytes) => reducer.longLine?.(line, bytes));
  let firstByte: number | undefined;
  async function* measured(): AsyncGenerator<Buffer | Damage> {
    for await (const chunk of input) {
      if (Buffer.isBuffer(chunk)) firstByte ??= chunk[0];
      ruler.write(chunk);
      yield chunk;
    }
    ruler.finish();
  }

  for await (const batch of parseWhole(measured(), { lineNumbers: true }))
    for (const event of batch) reducer.write(event);
  const faults = reducer.finish();
  // Every line of some other kind of file would be called damaged, which says less than naming the kind.
  const foreign = firstByte === 0x7b ? undefined : faults.find(([code]) => code === 'no-transcript');
  return foreign ? [foreign] : faults;
}
