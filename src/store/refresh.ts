// Brings the caches up to date with the transcripts, scanning only those that have changed.
import type { Transcript } from '../apps/catalog.js';
import type { Outcome } from '../scan/jobs.js';
import type { OnProgress } from '../scan/scan-all.js';
import type { ScanJob } from '../scan/scan-source.js';
import { sourceName } from '../sources/source.js';
import { Cache, isCurrent } from './index/cache.js';

export type CachedTranscript = Transcript & { cache: Cache };

/** The outcome for each transcript. With an extract's name, that is brought up to date too, in the same pass. */
export async function refresh(
  transcripts: CachedTranscript[],
  extract: string | undefined,
  onProgress: OnProgress | undefined,
): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  const stale: number[] = [];
  const jobs: ScanJob[] = [];
  transcripts.forEach(({ source, stamp, size, role, cache }, at) => {
    const name = sourceName(source);
    const known = cache.scan(name);
    const extracted = extract === undefined ? undefined : cache.extracts(extract).get(name);
    const lacksExtract = extract !== undefined && !(extracted && isCurrent(extracted, stamp));
    if (known && isCurrent(known, stamp) && !lacksExtract) {
      outcomes[at] = extracted ? { ...known.value, extracted: extracted.value } : known.value;
      return;
    }
    stale.push(at);
    // A plain copy, since a job may go to another thread.
    const earlier = known?.value.resume && {
      ...known.value,
      digest: { ...known.value.digest, calls: known.value.digest.calls },
    };
    jobs.push({ source, size, canGrow: role === 'live', earlier, extract });
  });
  // The scanner is not even loaded where nothing has changed.
  const fresh = jobs.length > 0 ? await (await import('../scan/scan-all.js')).scanAll(jobs, onProgress) : [];
  fresh.forEach((outcome, job) => {
    const { source, stamp, cache } = transcripts[stale[job]!]!;
    outcomes[stale[job]!] = outcome;
    if ('failure' in outcome) return;
    const { extracted, ...scan } = outcome;
    const known = cache.scan(sourceName(source));
    if (!known || !isCurrent(known, stamp)) cache.setScan(sourceName(source), stamp, scan);
    if (extract !== undefined && extracted) cache.setExtract(extract, sourceName(source), stamp, extracted);
  });
  return outcomes;
}
