import { DIAGNOSTIC_CODES, isDamage } from '../../../transforms/diagnostics.js';
import { toUtf8 } from '../../../transforms/input/to-utf8.js';

import { cannotRead, type Problem } from '../../sources/problems.js';
import { readWhole } from '../../sources/read-source.js';
import { sourceName, type Source } from '../../sources/source.js';

import { sessionsPassing, type Filters } from '../../store/filters.js';
import { groupBy } from '../../../transforms/group-by.js';
import { oldestFirst } from '../../store/ownership/order.js';
import { textCopiesOf } from '../../parts/copies.js';
import type { Snapshot } from '../../store/store.js';
import { unknownInSession } from '../../store/unknown-records.js';
import { coverageAbout, type Coverage } from '../query.js';
import { finding, type Finding } from './findings.js';
import { sumUnknown, type UnknownRecords } from './unknown-records.js';

export interface CheckReport extends Coverage {
  /** By transcript, then by line. */
  findings: Finding[];
  /** They are neither errors nor warnings. */
  unknownRecords: UnknownRecords[];
  /** How many transcripts were read. */
  checked: number;
  errors: number;
  warnings: number;
}

/** A transcript outside any store: a file, or bytes that go by the name `stdin`. */
export type StandaloneInput = Source | AsyncIterable<Buffer>;

/** Checks the snapshot's sessions that pass the filters, whatever in it could not be read, and any standalone input. */
export async function reportCheck(
  snapshot: Snapshot,
  filters: Filters,
  standalone: StandaloneInput[] = [],
): Promise<CheckReport> {
  const sessions = sessionsPassing(snapshot.sessions, filters);
  const problems = snapshot.problems.filter(({ code }) => code === 'unreadable' || code === 'bad-index');

  const parts = oldestFirst(sessions).flatMap((stored) =>
    textCopiesOf(stored.copies).map((part) => ({ stored, part })),
  );
  const found = [...groupBy(parts, ({ part }) => [part.ref.source])].map(([source, own]) => {
    const byPlace = new Map(own.map(({ stored, part }) => [part.place, stored]));
    return own[0]!.part.tables.notes.faults
      .flatMap(([place, [code, line, message]]): Finding[] => {
        const sessionId = byPlace.get(place)?.label.id;
        return sessionId === undefined
          ? []
          : [{ ...finding(code, { file: sourceName(source), line }, message), sessionId }];
      })
      .sort((a, b) => a.line! - b.line!);
  });

  const unknown = [...oldestFirst(sessions).flatMap(unknownInSession), ...(snapshot.unknown ?? [])];

  // A transcript with no session in it cannot be said to pass a filter or not.
  const foreign = new Set(snapshot.problems.filter(({ code }) => code === 'no-transcript').map(({ source }) => source));
  const sessionless =
    foreign.size === 0
      ? []
      : snapshot.transcripts.map(({ source }) => source).filter((source) => foreign.has(sourceName(source)));
  for (const input of [...sessionless, ...standalone]) {
    const file = 'kind' in input ? sourceName(input) : 'stdin';
    try {
      const { faults, unknown: own } = await (
        await import('./inspect.js')
      ).inspect('kind' in input ? readWhole(input) : toUtf8(input));
      found.push(faults.map(([code, line, message]) => finding(code, { file, line }, message)));
      for (const tally of own) unknown.push({ ...tally, file });
    } catch (error) {
      problems.push(cannotRead(file, error));
    }
  }

  const inArchives = await checkArchives(snapshot.archives ?? []);
  const damagedParts = new Set(inArchives.map(({ file }) => file));
  const unread = problems
    .filter(({ source }) => !damagedParts.has(source))
    .map(({ code, source, message }) => finding(code === 'bad-index' ? code : 'unreadable', { file: source }, message));
  const findings = [...inArchives, ...unread, ...found.flat()];
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  const coverage = coverageAbout(
    'spend',
    { ...snapshot, problems: [...problems, ...found.flatMap(damageIn)] },
    filters,
  );
  const unknownRecords = sumUnknown(unknown);
  return { findings, unknownRecords, checked: found.length, errors, warnings: findings.length - errors, ...coverage };
}

async function checkArchives(machines: string[]): Promise<Finding[]> {
  if (machines.length === 0) return [];
  const parts = await (await import('../../store/archived/verify.js')).findDamagedParts(machines);
  return parts.map(({ file, damage }) => finding('damaged-archive', { file }, `Cannot be read: ${damage}.`));
}

function damageIn(findings: Finding[]): Problem[] {
  const first = findings.find((one) => DIAGNOSTIC_CODES.some((code) => code === one.code && isDamage(code)));
  return first
    ? [{ code: 'damaged', source: first.file, message: `Line ${first.line} is damaged. ${first.message}` }]
    : [];
}
