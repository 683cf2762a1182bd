// The ways in which spend can be grouped.
import type { ModelName } from '../../../transforms/rules/session-facts.js';
import { dayName } from '../../../transforms/rules/time.js';
import type { StoredSession } from '../../store/sessions/stored-session.js';

/** What is known of a call, as far as grouping goes. */
export interface CallFacts extends ModelName {
  /** On the local calendar, as `Calendar#dayNumber` gives it. */
  day: number | undefined;
  /** The session that it is counted under. */
  owner: StoredSession;
  isHeartbeat: boolean;
}

/** Day 0 was a Thursday. */
const mondayOf = (day: number): number => day - ((day + 3) % 7);

/** The name of the period that a day lies in. */
export const PERIODS = {
  day: dayName,
  week: (day: number) => dayName(mondayOf(day)),
  month: (day: number) => dayName(day).slice(0, 7),
};

export const DIMENSIONS = {
  day: ({ day }) => (day === undefined ? undefined : PERIODS.day(day)),
  week: ({ day }) => (day === undefined ? undefined : PERIODS.week(day)),
  month: ({ day }) => (day === undefined ? undefined : PERIODS.month(day)),
  model: ({ model }) => model,
  provider: ({ provider }) => provider,
  agent: ({ owner }) => owner.session.agent,
  session: ({ owner }) => owner.session.id,
  kind: ({ owner, isHeartbeat }) => (isHeartbeat ? 'heartbeat' : owner.session.kind),
  channel: ({ owner }) => owner.session.channel,
  cron: ({ owner }) => owner.session.cron,
  project: ({ owner }) => owner.session.cwd,
} satisfies Record<string, (call: CallFacts) => string | undefined>;

export type Dimension = keyof typeof DIMENSIONS;

export const DIMENSION_NAMES = Object.keys(DIMENSIONS) as Dimension[];

export function isTimeDimension(dimension: Dimension): boolean {
  return dimension in PERIODS;
}
