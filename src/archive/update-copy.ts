// Brings one transcript's copy up to date. What has grown is added to it; what was rewritten or cut begins another.
import { basename } from 'node:path';
import { groupBy } from '../../transforms/group-by.js';
import { ARCHIVE_VERSION, normalizeFacts, type Checksum, type Facts, type Header } from '../sources/archived/header.js';
import { sourceName } from '../sources/source.js';
import type { DatabasePool } from '../sources/sqlite/database-pool.js';
import { beginsWith, Checksummer, contentOf, type Content } from '../store/archived/content.js';
import type { Copy } from '../store/archived/copies.js';
import { sessionKeyOf, withEarlierInfo } from '../store/archived/spare-copies.js';
import type { MachineFolder } from './machine-folder.js';
import { factsWithoutText, withoutText } from './no-text.js';
import type { Original } from './originals.js';
import { splitIntoParts } from './parts.js';

/**
 * Each original with the copies that may be of it, the longest first: those from the same place, and those of the same
 * session whose own place is gone, as after a rename. No copy is given to two.
 */
export function* matchCopies(originals: Original[], copies: Copy[]): Generator<[Original, Copy[]]> {
  const placeOf = (facts: Facts): string => `${facts.app} ${sourceName(facts.origin)}`;
  const sessionOf = (facts: Facts): string => `${facts.app} ${sessionKeyOf(facts)} ${facts.missing === undefined}`;
  const places = new Set(originals.map(({ facts }) => placeOf(facts)));
  const byPlace = groupBy(copies, ({ header }) => [placeOf(header.facts)]);
  const moved = groupBy(copies, ({ header: { facts } }) => (places.has(placeOf(facts)) ? [] : [sessionOf(facts)]));
  for (const original of originals) {
    const own = [byPlace.get(placeOf(original.facts)), moved.get(sessionOf(original.facts))].flatMap(
      (one) => one ?? [],
    );
    moved.delete(sessionOf(original.facts));
    yield [original, own.sort((a, b) => b.header.content.bytes - a.header.content.bytes)];
  }
}

/** Returns whether it wrote anything. */
export async function updateCopy(
  original: Original,
  candidates: Copy[],
  target: MachineFolder,
  databases: DatabasePool,
): Promise<boolean> {
  const whole: Copy[] = [];
  const damaged: Copy[] = [];
  for (const copy of candidates) ((await target.isWhole(copy)) ? whole : damaged).push(copy);
  const { source, stamp } = original;
  const facts = target.hasText ? original.facts : factsWithoutText(original);
  const hasStamp = ({ header }: Copy): boolean => !source || (stamp !== undefined && stamp === header.stamp);
  if (whole.some((copy) => hasStamp(copy) && hasFacts(copy, facts))) return false;

  // A transcript that was only touched adds no part, so the index remembers that it had nothing to add.
  const state = stamp && JSON.stringify([stamp, facts, whole.map((copy) => copy.source)]);
  let hasWritten: boolean | undefined;
  const write = async (): Promise<boolean> =>
    (hasWritten ??= await addParts({ ...original, facts }, whole, damaged, target, databases));
  return (await target.memoize(`${sourceName(facts.origin)} added`, state, write)) && write();
}

async function addParts(
  { app, facts: own, source, stamp, time }: Original,
  whole: Copy[],
  damaged: Copy[],
  target: MachineFolder,
  databases: DatabasePool,
): Promise<boolean> {
  const records = (): Content => (source ? contentOf(source, databases) : nothing());
  const content = (sum?: Checksummer): Content => (target.hasText ? records() : withoutText(records(), sum));
  const [base] = await beginnings(content, whole, ({ content: checksum }) => checksum);
  // Events with no text change when a release decodes otherwise, though their records have not.
  const outdated = base || target.hasText ? damaged : [...whole, ...damaged];
  const replaced = await beginnings(records, outdated, (header) =>
    header.hasNoText ? header.original : header.content,
  );
  const replaces = [
    ...[base, ...replaced].flatMap((copy) => copy?.header.replaces ?? []),
    ...replaced.map(({ path }) => basename(path)),
  ];

  const path = base?.path ?? target.newCopy(app, own.id);
  const facts = factsAfter(base ?? replaced[0], own);
  const recordSum = new Checksummer();
  let number = base?.source.parts ?? 0;
  for await (const { bytes, checksum, isLast } of splitIntoParts(content(recordSum), base?.header.content)) {
    if (isLast && base && replaced.length === 0 && hasFacts(base, own) && addsNothing(base, checksum)) return false;
    const header: Header = {
      clawparseArchive: ARCHIVE_VERSION,
      archivedAt: target.time,
      facts,
      time,
      content: checksum,
      hasNoText: target.hasText ? undefined : true,
      replaces: base?.header.replaces,
    };
    // A copy that was interrupted must not pass for the whole.
    const end = {
      stamp,
      original: target.hasText ? undefined : recordSum.checksum,
      replaces: replaces.length > 0 ? replaces : undefined,
    };
    await target.write(path, ++number, isLast ? { ...header, ...end } : header, bytes);
  }
  return true;
}

function factsAfter(copy: Copy | undefined, facts: Facts): Facts {
  return normalizeFacts({ ...facts, info: withEarlierInfo(facts.info, copy?.header.facts.info) });
}

function hasFacts(copy: Copy, facts: Facts): boolean {
  return JSON.stringify(factsAfter(copy, facts)) === JSON.stringify(copy.header.facts);
}

/** The copies that the content begins with. */
async function beginnings(
  content: () => Content,
  copies: Copy[],
  checksumOf: (header: Header) => Checksum | undefined,
): Promise<Copy[]> {
  const comparable = copies.filter(({ header }) => checksumOf(header));
  if (comparable.length === 0) return [];
  const checksums = comparable.map(({ header }) => checksumOf(header)!);
  const found = await beginsWith(content(), checksums);
  return comparable.filter((_, at) => found[at]);
}

function addsNothing({ header: { content } }: Copy, { bytes, unfinished }: Checksum): boolean {
  return bytes === content.bytes && unfinished === content.unfinished;
}

async function* nothing(): Content {
  yield { bytes: Buffer.alloc(0), isUnfinished: false };
}
