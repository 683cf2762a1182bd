import { DIAGNOSTIC_CODES, isDamage } from '../../../transforms/diagnostics.js';
import type { SessionEvent } from '../../../transforms/events.js';
import { toUtf8 } from '../../../transforms/input/to-utf8.js';
import { sessionFinder } from '../../read/session-ref.js';
import { cannotRead, type Problem } from '../../sources/problems.js';
import { readWhole } from '../../sources/read-source.js';
import { sourceName, type Source } from '../../sources/source.js';
import { DatabasePool } from '../../sources/sqlite/database-pool.js';
import { sessionFilter, type Filters } from '../../store/filters.js';
import { sourcesOf, type HeldSession } from '../../store/sessions/by-source.js';
import type { Snapshot } from '../../store/store.js';
import { coverageOf, type Coverage } from '../query.js';
import { finding, type Finding } from './findings.js';
import { inspect } from './inspect.js';

export interface CheckReport extends Coverage {
  /** By transcript, then by line. */
  findings: Finding[];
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
  const passes = sessionFilter(filters);
  const targets = new Map<StandaloneInput, HeldSession[]>(
    sourcesOf(snapshot.sessions.filter(({ session }) => passes(session))),
  );
  // A transcript with no session in it cannot be said to pass a filter or not.
  const foreign = new Set(snapshot.problems.filter(({ code }) => code === 'no-transcript').map(({ source }) => source));
  for (const { source } of snapshot.transcripts) if (foreign.has(sourceName(source))) targets.set(source, []);
  for (const input of standalone) targets.set(input, []);

  const problems = snapshot.problems.filter(({ code }) => code === 'unreadable' || code === 'bad-index');
  const found: Finding[][] = [];
  const pool = new DatabasePool();
  for (const [input, sessions] of targets) {
    const file = 'kind' in input ? sourceName(input) : 'stdin';
    try {
      const { findings, headers } = await inspect('kind' in input ? readWhole(input, pool) : toUtf8(input), file);
      found.push(sessions.length > 0 ? ofSessions(findings, headers, sessions) : findings);
    } catch (error) {
      problems.push(cannotRead(file, error));
    }
  }
  pool.close();

  const unread = problems.map(({ code, source, message }) =>
    finding(code === 'bad-index' ? code : 'unreadable', { file: source }, message),
  );
  const findings = [...unread, ...found.flat()];
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  const coverage = coverageOf({ ...snapshot, problems: [...problems, ...found.flatMap(damageIn)] });
  return { findings, checked: found.length, errors, warnings: findings.length - errors, ...coverage };
}

/** The findings that lie in these sessions, each with its session's id. */
function ofSessions(findings: Finding[], headers: SessionEvent[], held: HeldSession[]): Finding[] {
  const findSession = sessionFinder(held);
  let current = held.find(({ ref }) => ref.isFirst);
  let next = 0;
  return findings.flatMap((one) => {
    while ((headers[next]?.line ?? Infinity) <= one.line!) current = findSession(headers[next++]!);
    return current ? { ...one, sessionId: current.session.id } : [];
  });
}

function damageIn(findings: Finding[]): Problem[] {
  const first = findings.find((one) => DIAGNOSTIC_CODES.some((code) => code === one.code && isDamage(code)));
  return first
    ? [{ code: 'damaged', source: first.file, message: `Line ${first.line} is damaged. ${first.message}` }]
    : [];
}
