import { isObject, tryParse } from '../../../transforms/json-fields.js';
import { SMALL_LINE_BYTES } from '../../../transforms/limits.js';
import { readText, streamText } from '../side-files.js';
import { readIndexEntry, type IndexEntry } from './index-entry.js';

export const SESSIONS_JSON = 'sessions.json';

/** Entries embed whole skill prompts, so a busy install's index can be too large to parse at once. */
export async function readSessionsJson(path: string, size: number): Promise<IndexEntry[]> {
  if (size > SMALL_LINE_BYTES) return streamEntries(path);
  const index = tryParse(await readText(path));
  if (!isObject(index)) throw new Error('it is not a JSON object');
  return Object.entries(index).flatMap(([key, value]) => (isObject(value) ? readIndexEntry(key, value) : []));
}

async function streamEntries(path: string): Promise<IndexEntry[]> {
  const { pipeline } = await import('node:stream/promises');
  const { streamObject } = await import('stream-json/streamers/stream-object.js');
  const entries: IndexEntry[] = [];
  await pipeline(streamText(path), streamObject.withParserAsStream(), async (pairs) => {
    for await (const { key, value } of pairs as AsyncIterable<{ key: string; value: unknown }>) {
      if (isObject(value)) entries.push(readIndexEntry(key, value));
    }
  });
  return entries;
}
