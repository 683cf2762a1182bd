// The results of one extract in an index file of their own, which only a report that asks for them reads.
import { asObject, type JsonObject } from '../../../transforms/json-fields.js';
import { readIndexFile, writeIndexFile } from './index-file.js';
import type { Stamped } from './scan-index.js';

/** By source name: one value for each of the source's sessions. */
export type ExtractResults = Map<string, Stamped<unknown[]>>;

type StoredResult = [name: string, Stamped<unknown[]>];

/** First the length of each value's `numbers`, which are in the block; -1 where it has none. */
type StoredExtracts = [lengths: number[], ...results: StoredResult[]];

export function readExtracts(path: string): ExtractResults | undefined {
  return readIndexFile(path, ({ items, block, close }) => {
    const [lengths, ...results] = items as StoredExtracts;
    let offset = block.byteOffset;
    results
      .flatMap(([, { value }]) => value)
      .forEach((value, at) => {
        if (lengths[at]! < 0) return;
        (value as JsonObject).numbers = new Float64Array(block.buffer, offset, lengths[at]);
        offset += lengths[at]! * 8;
      });
    close();
    return new Map(results);
  });
}

export function writeExtracts(path: string, results: ExtractResults): void {
  const block: Float64Array[] = [];
  const lengths: number[] = [];
  function withoutNumbers(value: unknown): unknown {
    const numbers = asObject(value)?.numbers;
    lengths.push(numbers instanceof Float64Array ? numbers.length : -1);
    if (!(numbers instanceof Float64Array)) return value;
    block.push(numbers);
    return { ...(value as JsonObject), numbers: undefined };
  }
  const stored: StoredResult[] = [...results].map(([name, { stamp, value }]) => [
    name,
    { stamp, value: value.map(withoutNumbers) },
  ]);
  writeIndexFile(path, [lengths, ...stored] satisfies StoredExtracts, block);
}
