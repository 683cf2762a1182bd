// Brings the caches up to date with the transcripts, scanning only those that have changed.
import { MIB } from '../../transforms/limits.js';
import type { Transcript } from '../apps/catalog.js';
import type { SourceTables } from '../scan/tables/source-tables.js';
import type { Failure } from '../scan/jobs.js';
import type { OnProgress } from '../scan/scan-all.js';
import type { ScanJob } from '../scan/scan-source.js';
import { sourceName } from '../sources/source.js';
import { isCurrent, type Cache } from './index/cache.js';

export type CachedTranscript = Transcript & { cache: Cache };
export type Outcome = SourceTables | Failure;

/** A smaller source is scanned again for less than it costs to keep and check its cursor. */
const RESUMABLE_BYTES = MIB;

/** The outcome for each transcript. `cursors` says how much of a file that has grown is checked for a rewrite. */
export async function refresh(
  transcripts: CachedTranscript[],
  onProgress: OnProgress | undefined,
  cursors: ScanJob['cursors'] = 'all',
): Promise<Outcome[]> {
  const stale: number[] = [];
  const jobs: ScanJob[] = [];
  const outcomes = transcripts.map(({ source, stamp, size, role, cache }, at): Outcome | undefined => {
    const known = cache.scan(sourceName(source));
    if (known && (isCurrent(known, stamp) || (cursors === 'ends' && isCurrent(known, unchecked(stamp)))))
      return known.value;
    stale.push(at);
    const earlier = known?.value.canResume ? known.value.pack() : undefined;
    jobs.push({ source, size, cursors: role === 'live' && size >= RESUMABLE_BYTES ? cursors : undefined, earlier });
    return undefined;
  });

  // The decoders are not even loaded where nothing has changed.
  const fresh = jobs.length > 0 ? await (await import('../scan/scan-all.js')).scanAll(jobs, onProgress) : [];
  fresh.forEach((outcome, job) => {
    const transcript = transcripts[stale[job]!]!;
    const { stamp, cache } = transcript;
    outcomes[stale[job]!] = outcome;
    const isChecked = cursors === 'all' || !jobs[job]!.earlier;
    if (!('failure' in outcome)) cache.setScan(transcript, isChecked ? stamp : unchecked(stamp), outcome);
  });
  return outcomes as Outcome[];
}

/** For a scan that took the middle of its source on trust. It is not current for a read that checks all. */
function unchecked(stamp: string | undefined): string | undefined {
  return stamp && `${stamp} unchecked`;
}
