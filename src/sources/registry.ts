// The reader of each kind of source. Apps bring all but those of files and documents.
import { ARCHIVED, type ArchivedSource } from './archived/layout.js';
import { EVENTS, type EventsSource } from './events/layout.js';
import { fileReader } from './file/file-source.js';
import { DOCUMENT, type Source, type SourceReader } from './source.js';

/** Loaded on demand, since it asks the formats what a document is, and a report from the index needs none of them. */
const documentReader: SourceReader = {
  kind: DOCUMENT,
  async *read(source) {
    yield* (await import('./document/document-source.js')).readDocument(source.path);
  },
};

const archivedReader: SourceReader = {
  kind: ARCHIVED,
  async *read(source) {
    yield* (await import('./archived/archived-source.js')).readArchived(source as ArchivedSource);
  },
};

const eventsReader: SourceReader = {
  kind: EVENTS,
  preference: -1,
  async *read(source) {
    yield* (await import('./events/events-file.js')).readEventsSource(source as EventsSource);
  },
};

const readers = new Map(
  [fileReader, documentReader, archivedReader, eventsReader].map((one): [string, SourceReader] => [one.kind, one]),
);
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
