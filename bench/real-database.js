// Moves a folder of transcripts into a database laid out as OpenClaw 2026.9.6 lays it out.
import fs from 'node:fs';
import path from 'node:path';
import * as zstd from '@bokuweb/zstd-wasm';
import { TestDatabase } from '../test/support/database.js';

/** So many sessions are written at a time, a row of each in turn, as on a gateway with several chats. */
const INTERLEAVED = 8;

/** OpenClaw's own index of a compressed row. It repeats the entry's fields four times, and is half of such a row's size. */
function navigationOf({ message = {}, ...entry }, bytes) {
  const { role, provider, model, stopReason, timestamp, toolCallId, toolName, isError } = message;
  const calls = [message.content].flat().filter((block) => block?.type === 'toolCall');
  const content = calls.map(({ type, id, name }) => ({ type, id, name }));
  const standIns = {
    command: '',
    output: '',
    providerReplay: { type: null },
    details: { openclawSyntheticMissingToolResult: false },
  };
  const place = { ...entry, message: { role } };
  return JSON.stringify({
    version: 1,
    report: { kind: 'canonical', hasParentId: true, entry },
    navigation: place,
    reset: place,
    model: {
      ...entry,
      message: { role, provider, model, stopReason, timestamp, toolCallId, toolName, isError, content, ...standIns },
    },
    modelBytes: bytes,
    modelWithoutCheckpointBytes: bytes,
    withoutCustomDataBytes: bytes,
  });
}

/** The columns `event_json`, `event_zstd`, `event_utf8_bytes` and `navigation_json`, by OpenClaw's rule for compressing. */
function storedAs(line) {
  const bytes = Buffer.byteLength(line);
  if (bytes < 1024 || bytes > 4 * 2 ** 20 || line.includes('\\u')) return [line, null, null, null];
  const frame = Buffer.from(zstd.compress(Buffer.from(line), 1));
  const navigation = navigationOf(JSON.parse(line), bytes);
  const isWorthIt = bytes - frame.length - navigation.length >= Math.max(64, bytes / 10);
  return isWorthIt ? [null, frame, bytes, navigation] : [line, null, null, null];
}

export function migrate(files, state) {
  const database = new TestDatabase(state);
  for (let at = 0; at < files.length; at += INTERLEAVED) {
    const sessions = files.slice(at, at + INTERLEAVED).map((file) => ({
      id: path.basename(file).split('.')[0],
      lines: fs.readFileSync(file, 'utf8').trimEnd().split('\n'),
    }));
    for (const { id } of sessions) database.add(id, []);
    database.transaction(() => {
      for (let seq = 0; sessions.some(({ lines }) => seq < lines.length); seq++) {
        for (const { id, lines } of sessions.filter((session) => seq < session.lines.length)) {
          const columns = 'session_id, seq, created_at, event_json, event_zstd, event_utf8_bytes, navigation_json';
          database.run(
            `INSERT INTO transcript_events (${columns}) VALUES (?, ?, ?, ?, ?, ?, ?)`,
            id,
            seq,
            Date.now(),
            ...storedAs(lines[seq]),
          );
        }
      }
    });
  }
  database.close();
}
