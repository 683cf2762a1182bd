import type { TranscriptEvent } from '../../../transforms/events.js';
import { NEWLINE } from '../../../transforms/input/line-cutter.js';
import { MIB } from '../../../transforms/limits.js';
import { createReader } from '../../../transforms/reader.js';
import { OpenFile } from '../../sources/file/open-file.js';
import { plainFileOf } from '../../sources/source.js';
import type { StoredSession } from '../../store/sessions/stored-session.js';

/** A shorter file is read whole in a moment. */
const LONG_BYTES = 16 * MIB;
const END_BYTES = MIB;

/** The last messages of a long plain file, to show while it is read. None for any other source. */
export function readEnd({ copies: [{ transcript, tables }] }: StoredSession): TranscriptEvent[] {
  const { source, size } = transcript;
  const path = plainFileOf(source);
  if (!path || size < LONG_BYTES || tables.head.isEncoded || tables.sessions.length > 1) return [];
  const events: TranscriptEvent[] = [];
  const reader = createReader((event) => events.push(event));
  const file = new OpenFile(path);
  try {
    const bytes = file.read(size - END_BYTES, size);
    reader.write(bytes.subarray(bytes.indexOf(NEWLINE) + 1, bytes.lastIndexOf(NEWLINE) + 1));
    reader.finish();
  } finally {
    file.close();
  }
  // Results before the first message answer calls that were not read.
  const first = events.findIndex(({ type }) => type === 'message');
  return first < 0 ? [] : events.slice(first).filter(({ type }) => type !== 'summary' && type !== 'diagnostic');
}
