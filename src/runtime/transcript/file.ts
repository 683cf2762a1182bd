// A version 3 transcript, held by one run at a time and only ever appended to.
import { randomUUID } from 'node:crypto';
import {
  appendFileSync,
  closeSync,
  createReadStream,
  existsSync,
  fsyncSync,
  openSync,
  realpathSync,
  statSync,
} from 'node:fs';
import { resolve } from 'node:path';
import { NEWLINE } from '../../../transforms/input/line-cutter.js';
import { asText, type JsonObject } from '../../../transforms/json-fields.js';
import { createReader, type ReaderHooks } from '../../../transforms/reader.js';
import { writeAtomically } from '../../disk/atomic-write.js';
import { causeOf } from '../../disk/errors.js';
import { waitForLock, type Lock } from '../../disk/lock.js';
import { EntryTree } from './tree.js';

const FORMAT_VERSION = 3;
const LOCK_POLL_MS = 25;

/** As in Pi, an entry's id is the start of a UUID. */
export function entryIdOf(uuid: string): string {
  return uuid.slice(0, 8);
}

export class TranscriptFile {
  readonly path: string;
  /** Every entry, the header first. */
  readonly entries: JsonObject[];
  readonly tree = new EntryTree();
  readonly #lock: Lock;
  readonly #descriptor: number;
  /** A crash or a full disk can leave half a line, which the next entry must not be glued to. */
  #isMidLine: boolean;

  /** Waits for any other run to leave the file. Resolves to undefined if the signal fires first. */
  static async open(file: string, id: string, cwd: string, signal: AbortSignal): Promise<TranscriptFile | undefined> {
    const path = existsSync(file) ? realpathSync(file) : resolve(file);
    let lock: Lock | undefined;
    try {
      if (existsSync(path) && !statSync(path).isFile()) throw new Error('it is not a regular file');
      lock = await waitForLock(path, { pollMs: LOCK_POLL_MS, signal });
      if (!lock) return undefined;
      const { entries, lastByte } = await readEntries(path);
      if (lastByte === undefined) {
        entries.push({ type: 'session', version: FORMAT_VERSION, id, timestamp: new Date().toISOString(), cwd });
        writeAtomically(path, [`${JSON.stringify(entries[0])}\n`]);
      } else if (entries[0]?.type !== 'session' || asText(entries[0].id) === undefined) {
        throw new Error('it does not start with a session header, so it was left as it is');
      }
      return new TranscriptFile(path, entries, lock, (lastByte ?? NEWLINE) !== NEWLINE);
    } catch (cause) {
      lock?.release();
      throw new Error(`Cannot use ${file} as the session file: ${causeOf(cause)}.`, { cause });
    }
  }

  private constructor(path: string, entries: JsonObject[], lock: Lock, isMidLine: boolean) {
    this.path = path;
    this.entries = entries;
    this.#lock = lock;
    this.#descriptor = openSync(path, 'a');
    this.#isMidLine = isMidLine;
    for (const entry of entries.slice(1)) this.tree.add(entry);
  }

  get sessionId(): string {
    return this.entries[0]!.id as string;
  }

  /** Gives the entry its place and time, and returns it as a reader of the file will find it. */
  append(unplaced: JsonObject): JsonObject {
    let id = entryIdOf(asText(unplaced.id) ?? randomUUID());
    while (this.tree.has(id)) id = entryIdOf(randomUUID());
    const place = { type: unplaced.type, id, parentId: this.tree.tipId, timestamp: new Date().toISOString() };
    // The place comes first in the line, as in Pi's, and overrides any that the entry came with.
    const line = JSON.stringify({ ...place, ...unplaced, ...place });
    const separator = this.#isMidLine ? '\n' : '';
    this.#isMidLine = true;
    try {
      appendFileSync(this.#descriptor, `${separator}${line}\n`);
    } catch (cause) {
      throw new Error(`Cannot write to ${this.path}: ${causeOf(cause)}.`, { cause });
    }
    this.#isMidLine = false;
    const entry = JSON.parse(line) as JsonObject;
    this.entries.push(entry);
    this.tree.add(entry);
    return entry;
  }

  close(): void {
    try {
      fsyncSync(this.#descriptor);
    } finally {
      closeSync(this.#descriptor);
      this.#lock.release();
    }
  }
}

/** Damaged lines are skipped, as Pi skips them. */
async function readEntries(path: string): Promise<{ entries: JsonObject[]; lastByte: number | undefined }> {
  const entries: JsonObject[] = [];
  const onInput: ReaderHooks['onInput'] = (input) => 'record' in input && entries.push(input.record as JsonObject);
  const reader = createReader(() => {}, { imageData: true }, { onInput, decodeOnly: true });
  let lastByte: number | undefined;
  for await (const chunk of existsSync(path) ? (createReadStream(path) as AsyncIterable<Buffer>) : []) {
    reader.write(chunk);
    lastByte = chunk.at(-1);
  }
  reader.finish();
  return { entries, lastByte };
}
