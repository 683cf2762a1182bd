// What the index keeps so that one program's log can be linked to another's, and checked against its own running total.
import { valueOf } from '../../../transforms/fields/span.js';
import { conventions } from '../../../transforms/formats/conventions.js';
import { asNumber, asObject, asText } from '../../../transforms/json-fields.js';
import type { LazyEvent } from '../../../transforms/lazy-events.js';
import { PARTIAL_USAGE, RUNNING_TOTAL, SKIPPED_COPY } from '../../../transforms/rules/session-facts.js';
import { readTime } from '../../../transforms/rules/time.js';
import { asAmount } from '../../../transforms/rules/usage.js';

export interface NativeLinks {
  /** The sessions of another program that its turns ran in. Empty where they are not named. */
  threads?: string[] | undefined;
  /** In a log that another program ran: the ids of the sessions that it names, if any. */
  hosts?: string[] | undefined;
  /** The tokens that the program says were spent between two times. */
  runningTotal?: { tokens: number; since: number | undefined; until: number | undefined } | undefined;
  /** By model, the dollars for a million input tokens that the running total implies. */
  loggedRates?: Record<string, number> | undefined;
  /** The calls that it copied from another session, and that count only in that one's log. */
  skippedCopy?: { from: string | undefined; calls: number } | undefined;
  /** How many of its calls lack some of their tokens. */
  partialCalls?: number | undefined;
}

export function noteLinks(session: NativeLinks & { last: number | undefined }, event: LazyEvent): void {
  const link = conventions.linkIn(event);
  if (link) {
    addOnce((session[link[0]] ??= []), link[1]);
  } else if (event.type === 'custom' && event.customType === RUNNING_TOTAL) {
    const { totalTokens, since, rates } = asObject(valueOf(event.data)) ?? {};
    session.runningTotal = { tokens: asNumber(totalTokens) ?? 0, since: readTime(since), until: session.last };
    const amounts = Object.entries(asObject(rates) ?? {}).filter(
      (entry): entry is [string, number] => !!asAmount(entry[1]),
    );
    if (amounts.length > 0) session.loggedRates = { ...session.loggedRates, ...Object.fromEntries(amounts) };
  } else if (event.type === 'custom' && event.customType === SKIPPED_COPY) {
    const { from, calls } = asObject(valueOf(event.data)) ?? {};
    session.skippedCopy = { from: asText(from), calls: (session.skippedCopy?.calls ?? 0) + (asNumber(calls) ?? 0) };
  } else if (event.type === 'custom' && event.customType === PARTIAL_USAGE) {
    session.partialCalls = (session.partialCalls ?? 0) + (asNumber(asObject(valueOf(event.data))?.calls) ?? 0);
  }
}

function addOnce(ids: string[], id: unknown): void {
  if (typeof id === 'string' && ids.lastIndexOf(id) < 0) ids.push(id);
}
