// An archived copy is redundant (spare) while another transcript has all of its bytes. It is skipped, so that nothing
// is read twice, and a reply that was archived half written does not count beside the finished one.
import { addTo, groupBy } from '../../../transforms/group-by.js';
import type { SessionInfo } from '../../apps/app.js';
import type { Memoize, Transcript } from '../../apps/catalog.js';
import type { Checksum, Header } from '../../sources/archived/header.js';
import { sourceName } from '../../sources/source.js';
import { DatabasePool } from '../../sources/sqlite/database-pool.js';
import { stampOfCopy, type Copy } from './copies.js';

export interface Candidate<Listed extends Transcript = Transcript> {
  copy: Copy;
  /** Its stamp is set only if it is needed. */
  transcript: Listed;
  memoize: Memoize;
}

interface Holder {
  transcript: Transcript;
  /** Where it is archived too. */
  header?: Header;
}

/**
 * The transcripts of those that are not spare. The candidates come in order of preference. It mutates a live transcript
 * that holds one, to have its machine and what its app's index has since forgotten.
 */
export async function withoutSpare<Listed extends Transcript>(
  candidates: Candidate<Listed>[],
  live: Transcript[],
): Promise<Listed[]> {
  const byName = new Map(live.map((transcript) => [sourceName(transcript.source), transcript]));
  const holders = groupBy<Holder, string>(
    live.map((transcript) => ({ transcript })),
    ({ transcript }) => [sessionKeyOf(transcript)],
  );
  const needed = new Set<Candidate>();
  for (const candidate of candidates.toSorted((a, b) => fullness(b.copy.header) - fullness(a.copy.header))) {
    const { copy, transcript } = candidate;
    const origin = byName.get(sourceName(copy.header.facts.origin));
    const key = sessionKeyOf(transcript);
    const holder =
      origin?.stamp !== undefined && origin.stamp === copy.header.stamp
        ? { transcript: origin }
        : await findHolder(candidate, holders.get(key) ?? []);
    if (!holder) {
      transcript.stamp = stampOfCopy(copy);
      needed.add(candidate);
      addTo(holders, key, { transcript, header: copy.header });
    } else if (!holder.header) {
      holder.transcript.machine ??= transcript.machine;
      if (!copy.header.hasNoText) holder.transcript.info = withEarlierInfo(holder.transcript.info, transcript.info);
    }
  }
  return candidates.filter((candidate) => needed.has(candidate)).map(({ transcript }) => transcript);
}

/** How many bytes of records it stands for. With their text is a little more than without. */
function fullness({ content, original = content, hasNoText }: Header): number {
  return original.bytes + original.unfinished - (hasNoText ? 0.5 : 0);
}

/** What a transcript shares with itself after a rename, a compression or a migration. */
export function sessionKeyOf({ agent, id, continues }: Pick<Transcript, 'agent' | 'id' | 'continues'>): string {
  return `${agent}/${id}/${continues === true}`;
}

/** An index forgets a session's key and title when it is reset or pruned. What was true only then is not kept. */
export function withEarlierInfo(
  now: SessionInfo | undefined,
  earlier: SessionInfo | undefined,
): SessionInfo | undefined {
  let info = now;
  for (const name in earlier) {
    if (PASSING_INFO.has(name) || now?.[name as keyof SessionInfo] !== undefined) continue;
    if (name !== 'isKeyMadeUp' || now?.key === undefined)
      info = { ...info, [name]: earlier[name as keyof SessionInfo] };
  }
  return info;
}

const PASSING_INFO = new Set<string>(['isCurrent', 'isArchived', 'runsIn'] satisfies (keyof SessionInfo)[]);

async function findHolder({ copy, transcript, memoize }: Candidate, namesakes: Holder[]): Promise<Holder | undefined> {
  // A backup cannot stand in for the session's own transcript.
  const holders = namesakes.filter(
    ({ transcript: { role } }) => role === transcript.role || (role !== 'copy' && role !== 'trim'),
  );
  if (holders.length === 0) return undefined;
  const stamps = holders.map(({ transcript: { source, stamp } }) => stamp && `${sourceName(source)} ${stamp}`);
  const stamp = stamps.includes(undefined) ? undefined : [copy.source.parts, ...stamps].join();
  const place = await memoize(holderKeyOf(copy), stamp, async () => {
    for (const [at, holder] of holders.entries()) if (await holds(holder, copy.header)) return at;
    return -1;
  });
  return holders[place];
}

/** Where the index remembers which transcript holds it. */
export function holderKeyOf({ path }: Copy): string {
  return `${path} holder`;
}

async function holds({ transcript, header }: Holder, copy: Header): Promise<boolean> {
  const checksum = checksumFor(header?.hasNoText, copy);
  if (!checksum) return false;
  const { beginsWith, contentOf } = await import('./content.js');
  const databases = new DatabasePool();
  try {
    // Even where the headers agree, since the other copy may be damaged.
    const [hasAll] = await beginsWith(contentOf(transcript.source, databases), [checksum]);
    return hasAll!;
  } catch {
    // The scan names what is wrong with it.
    return false;
  } finally {
    databases.close();
  }
}

/** Events can be compared only with events, and records with records. */
function checksumFor(isAmongEvents = false, { hasNoText = false, content, original }: Header): Checksum | undefined {
  if (isAmongEvents === hasNoText) return content;
  return original;
}
