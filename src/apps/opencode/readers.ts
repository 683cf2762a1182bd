// The places where OpenCode keeps a session. Their code is loaded only when one is read.
import type { Source, SourceFacts, SourceReader } from '../../index.js';
import type { Cursor } from './steps.js';

/** Its `path` is a database, or a session's folder of messages. */
export interface SessionSource extends Source {
  /** For a folder of messages, the file that describes their session. */
  sessionFile?: string | undefined;
  /** The session that it was forked from. */
  origin?: string | undefined;
}

export interface Found {
  source: SessionSource;
  facts: SourceFacts;
}

export const READERS: SourceReader<Cursor>[] = [
  {
    kind: 'opencode-rows',
    async *read(source, options) {
      const { readRows } = await import('./database/session.js');
      yield* readRows(await options.databases.open(source.path), source, options);
    },
    async changesSince(path, mark, databases) {
      const { changesSince } = await import('./database/listing.js');
      return changesSince(await databases.open(path), mark);
    },
  },
  {
    kind: 'opencode-files',
    async *read(source, options) {
      yield* (await import('./files/session.js')).readFiles(source, options);
    },
  },
];
