// What a period cost beside the one before it, what accounts for the difference, and what could have been saved.
import { DAY_MS } from '../../../transforms/rules/time.js';
import { sessionsPassing, type Filters } from '../../store/filters.js';
import type { Snapshot } from '../../store/store.js';
import { commandsFor, type CommandLocation } from '../commands.js';
import { coverageOf, type Coverage } from '../query.js';
import { estimatorFor, type EstimateOptions } from '../usage/call-figures.js';
import { tallyUsage, type UsageFigures } from '../usage/usage.js';
import { changeIn, changesOf, compare, type Change, type Changes } from './changes.js';
import { findWaste, type FoundWaste } from './waste.js';

const WEEK_MS = 7 * DAY_MS;

export interface ReviewOptions extends Filters, EstimateOptions, CommandLocation {
  /** How many items of waste to give; by default, all. */
  limit?: number | undefined;
  /** For `days`. An IANA name; by default, the machine's zone. */
  timezone?: string | undefined;
}

export interface Review extends Coverage, Omit<FoundWaste, 'problems'> {
  /** The current period. The previous one runs from `previousSince` to `since`. */
  since: string;
  until: string;
  previousSince: string;
  current: UsageFigures;
  previous: UsageFigures;
  /** US dollars: the difference in `totalCost`. */
  change: number;
  changes: Changes;
  /** The days of both periods that have calls, in order. */
  days: Change[];
}

export async function reportReview(snapshot: Snapshot, given: ReviewOptions): Promise<Review> {
  const until = given.until ?? new Date();
  const since = given.since ?? new Date(until.getTime() - WEEK_MS);
  const options = { ...given, since, until };
  const sessions = sessionsPassing(snapshot.sessions, options);
  if (since >= until)
    throw new RangeError(
      `There is nothing to review yet: ${since.toISOString()} is not before ${until.toISOString()}.`,
    );
  const previousSince = new Date(2 * since.getTime() - until.getTime());
  const periods = {
    current: await tallyUsage(snapshot, options),
    previous: await tallyUsage(snapshot, { ...options, since: previousSince, until: since }),
  };
  const [current, previous] = [periods.current([]), periods.previous([])];
  const estimator = await estimatorFor(sessions, options);
  const { problems, ...waste } = await findWaste(sessions, options, estimator, commandsFor(snapshot, options));
  // Two like gaps of deleted calls, one in each period, are different calls.
  const gaps = new Map(
    [...previous.gaps, ...current.gaps].map((gap) => [gap.code === 'deleted' ? gap : JSON.stringify(gap), gap]),
  );
  return {
    since: since.toISOString(),
    until: until.toISOString(),
    previousSince: previousSince.toISOString(),
    current: current.totals,
    previous: previous.totals,
    change: changeIn(current.totals, previous.totals),
    changes: changesOf(periods),
    days: compare(periods, ['day']).sort((a, b) => (a.name! < b.name! ? -1 : 1)),
    ...waste,
    ...coverageOf({ ...snapshot, problems: [...snapshot.problems, ...problems], gaps: [...gaps.values()] }),
  };
}
