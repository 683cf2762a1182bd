// The reader of each kind of source. Apps bring all but that of files.
import { fileReader } from './file/file-source.js';
import type { Source, SourceReader } from './source.js';

const readers = new Map<string, SourceReader>([[fileReader.kind, fileReader]]);
const added = new Set<SourceReader>();

/** Every thread has the built-in readers. It has any other only if it loads the module that added it. */
export function registerReaders(own: readonly SourceReader[] = [], { isBuiltIn = false } = {}): void {
  for (const reader of own) {
    if (typeof reader.kind !== 'string' || typeof reader.read !== 'function')
      throw new TypeError("Each of an app's `sources` needs a `kind`, and the function `read`.");
    if (!isBuiltIn && readers.get(reader.kind) !== reader) added.add(reader);
    readers.set(reader.kind, reader);
  }
}

export function addedReaders(): SourceReader[] {
  return [...added];
}

export function readerOf({ kind }: Source): SourceReader {
  const reader = readers.get(kind);
  if (!reader) throw new TypeError(`No app reads sources of the kind "${kind}". Register its app first.`);
  return reader;
}
