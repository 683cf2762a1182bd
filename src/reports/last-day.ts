import { DAY_MS } from '../../transforms/rules/time.js';
import type { Filters } from '../store/filters.js';

/** Without `since`, the 24 hours up to `until`, or up to now. */
export function lastDayUnlessGiven<Options extends Filters>(options: Options): Options & { since: Date } {
  return { ...options, since: options.since ?? new Date((options.until?.getTime() ?? Date.now()) - DAY_MS) };
}
