// A file of events, sorted by session. One pass serves all its sessions, which would otherwise each need their own.
import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { SessionEvent, TranscriptEvent } from '../../../transforms/events.js';
import { MIB } from '../../../transforms/limits.js';
import { createReader } from '../../../transforms/reader.js';
import { readTime } from '../../../transforms/rules/time.js';
import { stemOfFile } from '../../disk/paths.js';
import { readWhole } from '../read-source.js';
import { fileSource, type SourceStep } from '../source.js';
import type { EventsSource } from './layout.js';

/** What a file has of one session. Plain JSON. */
export interface Stretch {
  id: string;
  header?: SessionEvent | undefined;
  /** The last that its events name. */
  cwd?: string | undefined;
  title?: string | undefined;
  first?: number | undefined;
  size: number;
  hash: string;
}

interface SortedFile {
  stamp: string;
  stretches: Stretch[];
  /** The lines of each stretch, compressed. */
  chunks: Buffer[][];
}

const PENDING_CHARACTERS = 4 * MIB;
/** Past this, the files that were read longest ago are dropped. */
const KEPT_BYTES = 64 * MIB;

const kept = new Map<string, SortedFile>();

/** None if it is no file of events. */
export async function stretchesIn(path: string): Promise<Stretch[]> {
  return (await sorted(path)).stretches;
}

export async function* readEventsSource({ parts, sessionId }: EventsSource): AsyncGenerator<SourceStep> {
  let isFromStart = true;
  for (const [path, place] of parts) {
    const { stretches, chunks } = await sorted(path);
    if (stretches[place]?.id !== sessionId) throw new Error(`${path} was rewritten while it was being read. Try again`);
    for (const chunk of chunks[place]!) {
      yield { input: inflateRawSync(chunk), isFromStart };
      isFromStart = false;
    }
  }
}

async function sorted(path: string): Promise<SortedFile> {
  const { ino, size, ctimeMs } = statSync(path);
  const stamp = `${ino} ${size} ${ctimeMs}`;
  const known = kept.get(path);
  if (known?.stamp === stamp) return known;
  kept.delete(path);
  const file = { stamp, ...(await sort(path)) };
  let bytes = 0;
  for (const [other, { chunks }] of [...kept].reverse()) {
    bytes += chunks.flat().reduce((sum, { length }) => sum + length, 0);
    if (bytes > KEPT_BYTES) kept.delete(other);
  }
  kept.set(path, file);
  return file;
}

async function sort(path: string): Promise<Omit<SortedFile, 'stamp'>> {
  const sorter = new Sorter(stemOfFile(path.split(/[\\/]/).at(-1)!));
  const reader = createReader((event) => sorter.add(event), { imageData: true }, { decodeOnly: true });
  for await (const input of readWhole(fileSource(path))) {
    reader.write(input);
    if (reader.decoder.seen.size > 0 && !reader.decoder.beganInterleaved) return { stretches: [], chunks: [] };
  }
  reader.finish();
  sorter.flush();
  return reader.decoder.beganInterleaved ? sorter : { stretches: [], chunks: [] };
}

class Sorter {
  readonly stretches: Stretch[] = [];
  readonly chunks: Buffer[][] = [];
  /** Of the latest session with each id. */
  readonly #places = new Map<string, number>();
  readonly #pending = new Map<number, string[]>();
  #pendingSize = 0;
  /** Damage that comes before any session, and so is the first one's. */
  readonly #early: TranscriptEvent[] = [];
  #latest: string | undefined;
  readonly #fallbackId: string;

  constructor(fallbackId: string) {
    this.#fallbackId = fallbackId;
  }

  add(event: TranscriptEvent): void {
    if (event.type === 'summary') return;
    const isStray = event.type === 'diagnostic' || event.type === 'unknown';
    if (isStray && (event.sessionId ?? this.#latest) === undefined) return void this.#early.push(event);
    const id = (this.#latest = event.sessionId ??= this.#latest ?? this.#fallbackId);
    let place = this.#places.get(id);
    if (place === undefined || event.type === 'session') {
      place = this.stretches.push({ id, size: 0, hash: '' }) - 1;
      this.#places.set(id, place);
      this.chunks.push([]);
    }
    const stretch = this.stretches[place]!;
    if (event.type === 'session') stretch.header = event;
    stretch.cwd = event.cwd ?? stretch.cwd;
    stretch.title = event.title ?? stretch.title;
    stretch.first ??= readTime(event.timestamp);

    const line = `${JSON.stringify(event)}\n`;
    if (this.#pending.get(place)?.push(line) === undefined) this.#pending.set(place, [line]);
    if ((this.#pendingSize += line.length) > PENDING_CHARACTERS) this.flush();
    for (const early of this.#early.splice(0)) this.add(early);
  }

  flush(): void {
    for (const [place, lines] of this.#pending) {
      const [stretch, bytes] = [this.stretches[place]!, Buffer.from(lines.join(''))];
      stretch.size += bytes.length;
      stretch.hash = createHash('sha1').update(stretch.hash).update(bytes).digest('base64');
      // Copied, since zlib's result is a view of a larger buffer.
      this.chunks[place]!.push(Buffer.from(deflateRawSync(bytes, { level: 1 })));
    }
    this.#pending.clear();
    this.#pendingSize = 0;
  }
}
