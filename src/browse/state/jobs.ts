// A cron job can run every few minutes, so the list gives all its runs one line.
import { groupBy } from '../../../transforms/group-by.js';
import { sumFigures } from '../../reports/usage/call-figures.js';
import type { UsageFigures } from '../../reports/usage/usage.js';
import type { Session } from '../../store/sessions/session.js';
import type { Listed } from '../data/collection.js';

/** What the list shows of a session, and sorts it by. */
export type Summary = Pick<Listed, 'session' | 'figures'>;

/** Its `session` is its latest run, with the job's name and the sums of all the runs. */
export interface Job extends Summary {
  key: string;
  /** In the list's order. */
  runs: Listed[];
  latest: Listed;
}

/** None for a session that is no run of a known job. */
export function jobKeyOf({ app, session: { kind, agent, cron } }: Listed): string | undefined {
  return kind === 'cron' && cron !== undefined ? JSON.stringify([app.id, agent, cron]) : undefined;
}

/** Puts a job in place of its runs, where it has several. `sessions` are in `order`, and so is the result. */
export function foldJobs(sessions: Listed[], order: (a: Summary, b: Summary) => number): (Listed | Job)[] {
  const byJob = [...groupBy(sessions, (listed) => [jobKeyOf(listed)])];
  const jobs = byJob.flatMap(([key, runs]) => (key !== undefined && runs.length > 1 ? jobOf(key, runs) : []));
  if (jobs.length === 0) return sessions;
  const folded = new Set(jobs.flatMap(({ runs }) => runs));
  return [...sessions.filter((listed) => !folded.has(listed)), ...jobs].sort(order);
}

function jobOf(key: string, runs: Listed[]): Job {
  const latest = runs.reduce((a, b) => ((b.session.updatedAt ?? '') > (a.session.updatedAt ?? '') ? b : a));
  const sum = (of: (session: Session) => number): number => runs.reduce((total, { session }) => total + of(session), 0);
  let figures: UsageFigures | undefined;
  return {
    key,
    runs,
    latest,
    session: {
      ...latest.session,
      title: latest.session.cron,
      messages: sum(({ messages }) => messages),
      durationMs: sum(({ durationMs }) => durationMs),
      usage: sumFigures(runs.map(({ session }) => session.usage)),
    },
    figures: () => (figures ??= sumFigures(runs.map((run) => run.figures()))),
  };
}
