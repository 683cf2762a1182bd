// What accounts for the difference between two periods.
import { roundDollars } from '../../../transforms/rules/usage.js';
import { groupBy } from '../../../transforms/group-by.js';
import { sumFigures } from '../usage/call-figures.js';
import type { Dimension } from '../usage/dimensions.js';
import type { UsageFigures, UsageReport, UsageRow } from '../usage/usage.js';

export interface Change {
  /** A model, a job, a folder, a session's id or a day. Null for the calls that have no such thing. */
  name: string | null;
  /** A session's. */
  title?: string | undefined;
  current: UsageFigures;
  previous: UsageFigures;
  /** US dollars: the difference in `totalCost`. */
  change: number;
}

/** Each list has every call of both periods, with the largest change first. */
export interface Changes {
  models: Change[];
  /** Cron jobs, and `heartbeat`. */
  jobs: Change[];
  projects: Change[];
  sessions: Change[];
}

/** What `tallyUsage` gave for each. */
export type Periods = Record<'current' | 'previous', (by: Dimension[]) => UsageReport>;

export function changesOf(periods: Periods): Changes {
  const ranked = (by: Dimension[], nameOf?: (row: UsageRow) => string | null | undefined): Change[] =>
    compare(periods, by, nameOf).sort((a, b) => Math.abs(b.change) - Math.abs(a.change));
  return {
    models: ranked(['model']),
    jobs: ranked(['cron', 'kind'], ({ cron, kind }) => (kind === 'heartbeat' ? kind : cron)),
    projects: ranked(['project']),
    sessions: ranked(['session']),
  };
}

export function compare(periods: Periods, by: Dimension[], nameOf = (row: UsageRow) => row[by[0]!]): Change[] {
  const byName = ({ rows }: UsageReport) => groupBy(rows, (row) => [nameOf(row) ?? null]);
  const [now, before] = [byName(periods.current(by)), byName(periods.previous(by))];
  return [...new Set([...now.keys(), ...before.keys()])].map((name) => {
    const [current, previous] = [sumFigures(now.get(name) ?? []), sumFigures(before.get(name) ?? [])];
    const title = (now.get(name) ?? before.get(name))![0]!.title;
    return { name, ...(title && { title }), current, previous, change: changeIn(current, previous) };
  });
}

export function changeIn(current: UsageFigures, previous: UsageFigures): number {
  return roundDollars(current.totalCost - previous.totalCost);
}
