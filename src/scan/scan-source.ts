// Digests one source, from where an earlier scan stopped if what that read still stands.
import { setImmediate } from 'node:timers/promises';
import { describeForeign, FOREIGN_SAMPLE_BYTES } from '../../transforms/formats/foreign.js';
import { openClawOutline } from '../../transforms/formats/openclaw/outline.js';
import { MIB } from '../../transforms/limits.js';
import { readSource, readWhole } from '../sources/read-source.js';
import { storedIdOf, type Cursor, type Source } from '../sources/source.js';
import { DatabasePool } from '../sources/sqlite/database-pool.js';
import type { Digest } from './digest.js';
import { Extraction } from './extracts/extraction.js';
import { EXTRACTS } from './extracts/registry.js';
import { outlineReader } from './outline.js';
import { Scanner, type ScannerState } from './scanner.js';

export interface Scan {
  digest: Digest;
  /** What a source with no transcript seems to be. */
  foreign?: string | undefined;
  /** Some of its text is not stored as it is, so a search has to decode all of it. */
  isEncoded?: true | undefined;
  /** Where the scan stopped. */
  resume?: { cursor: Cursor; state: ScannerState } | undefined;
}

/** With the extract's value for each session, if the job named one. */
export type ScanResult = Scan & { extracted?: unknown[] | undefined };

export interface ScanJob {
  source: Source;
  /** Exact for a file, which is read no further; otherwise a guess at the work. */
  size: number;
  /** Whether it may be appended to. */
  canGrow: boolean;
  /** Where an earlier scan stopped, and its digest. */
  earlier?: Scan | undefined;
  /** The name of an extract to run too. */
  extract?: string | undefined;
}

/** A smaller source is scanned again for less than it costs to keep and check its cursor. */
const RESUMABLE_BYTES = MIB;

/** A long source must not keep keys, signals and timers waiting. */
const PAUSE_EVERY_MS = 15;

/** Reading straight into the scanner's memory saves a copy, but only one scan at a time can. */
let isWindowLent = false;

export async function scanSource(job: ScanJob, databases: DatabasePool): Promise<ScanResult> {
  if (isWindowLent) return scan(job, databases, undefined);
  isWindowLent = true;
  try {
    return await scan(job, databases, outlineReader(openClawOutline).engine.window);
  } finally {
    isWindowLent = false;
  }
}

async function scan(
  job: ScanJob,
  databases: DatabasePool,
  buffer: Buffer | undefined,
  decodesAll = false,
): Promise<ScanResult> {
  const { source, size, canGrow, earlier } = job;
  const again = (): Promise<ScanResult> => scan({ ...job, earlier: undefined }, databases, buffer, true);
  const cursors = canGrow && size >= RESUMABLE_BYTES ? 'all' : undefined;
  const extract = job.extract === undefined ? undefined : await EXTRACTS[job.extract]!();
  const resume = cursors && !extract ? earlier?.resume : undefined;
  let extraction: Extraction | undefined;
  let scanner: Scanner | undefined;
  let cursor = resume?.cursor;
  let paused = Date.now();
  for await (const step of readSource(source, { databases, from: cursor, cursors, limit: size, buffer })) {
    if (step.isFromStart)
      scanner = new Scanner({ decodesAll, extraction: (extraction = extract && new Extraction(extract)) });
    extraction?.measure(step.input);
    (scanner ??= new Scanner({ earlier: earlier?.digest, state: resume?.state })).write(step.input);
    if (scanner.isInDoubt) return again();
    ({ cursor } = step);
    if (Date.now() - paused < PAUSE_EVERY_MS) continue;
    await setImmediate();
    paused = Date.now();
  }
  if (!scanner) return resume ? earlier! : { digest: new Scanner().finish(), extracted: extract && [] };

  const state = cursors && cursor && scanner.state();
  const digest = scanner.finish();
  if (scanner.isInDoubt) return again();
  const isBookkeeping = scanner.formats.some(({ hasBookkeeping }) => hasBookkeeping);
  const extracted = extraction?.finish();
  if (digest.sessions.length === 0 && !isBookkeeping)
    return { digest, extracted, foreign: await describeSource(source, databases) };
  const isEncoded = scanner.formats.some(({ storesPlainText }) => !storesPlainText) || undefined;
  return { digest, extracted, isEncoded, resume: state && cursor && { cursor, state } };
}

/** What a database holds as a session is never foreign, though it may be damaged. */
async function describeSource(source: Source, databases: DatabasePool): Promise<string | undefined> {
  if (storedIdOf(source) !== undefined) return undefined;
  for await (const input of readWhole(source, databases)) {
    if (Buffer.isBuffer(input)) return describeForeign(input.subarray(0, FOREIGN_SAMPLE_BYTES));
  }
  return undefined;
}
