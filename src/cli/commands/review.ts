import { reviewRecords } from '../../render/reports/review.js';
import { describeGaps } from '../../render/spend.js';
import { renderReview } from '../../render/text/review.js';
import { Calendar, isPastPeriod } from '../../reports/calendar.js';
import { reportReview } from '../../reports/review/review.js';
import { resolveNames } from '../../store/select.js';
import { defineCommand, EXIT, wholeNumber } from '../command.js';
import { estimateFlags, estimateOptionsOf, isForPeople } from '../flags/estimate.js';
import { formatOf, screenOf } from '../flags/format.js';
import { print, printJson } from '../output/streams.js';
import { printOtherApps } from '../output/other-apps.js';
import { openRedaction } from '../flags/redaction.js';
import {
  incompleteNote,
  printGaps,
  printSheet,
  REPORT_FORMATS,
  reportFlags,
  idsWithAppsOf,
} from '../output/reports.js';
import { openStore, storeFlags, type StoreValues } from '../flags/store.js';

const DEFAULT_LIMITS = { text: 3, markdown: 10, html: 10, json: undefined, csv: undefined };

export const command = defineCommand({
  usage: 'review [FLAGS]',
  about:
    'Compares the last 7 days, or --since, with the period before: what accounts for\nthe change, what could have been saved, and what to do about it.',
  flags: {
    limit: { value: 'N', short: 'n', help: 'Give this many items of waste (default: 3 in text, 10 on a page)' },
    ...estimateFlags,
    ...storeFlags,
    since: {
      ...storeFlags.since,
      help: `${storeFlags.since.help}. Alone, "last week" or "last month" is just that period`,
    },
    ...reportFlags,
  },
  operands: 0,
  examples: [
    'clawparse review',
    'clawparse review --since "last week"',
    'clawparse review --app all --since 30d',
    'clawparse review --redact --format html > week.html',
  ],
  async run(values) {
    const format = formatOf(values, REPORT_FORMATS, 'text');
    const limit = wholeNumber('limit', values.limit) ?? DEFAULT_LIMITS[format];
    const estimates = await estimateOptionsOf(values, isForPeople(format));
    const { snapshot, query } = await openStore({ ...values, until: untilOf(values) }, resolveNames);
    const redaction = await openRedaction(values, snapshot);
    const review = redaction.mask(
      await reportReview(snapshot, { ...query, ...estimates, limit, timezone: values.timezone }),
    );
    const [screen, shortId] = [screenOf(values), idsWithAppsOf(snapshot)];
    const notes = [...describeGaps(review.gaps), ...incompleteNote(review)];
    if (format === 'json') {
      await printJson(review);
    } else if (format === 'csv') {
      await printSheet(format, screen, reviewRecords(review), review);
    } else if (format === 'html') {
      await print((await import('../../render/html/review.js')).reviewPage(screen, review, shortId, notes));
    } else if (format === 'markdown') {
      await print((await import('../../render/markdown/review.js')).markdownReview(screen, review, shortId, notes));
    } else {
      await print(renderReview(screen, review, shortId));
      await printGaps(screen, review);
    }
    await printOtherApps(format, values, snapshot);
    redaction.report();
    return EXIT.done;
  },
});

/** A review compares like with like: last week ends on its Sunday, and days that are yet to come are no part of this one. */
function untilOf({ since, until, timezone }: StoreValues): string | undefined {
  if (until === undefined) return since !== undefined && isPastPeriod(since) ? since : undefined;
  return /^\D/.test(until) && new Calendar(timezone).parse(until).end > Date.now() ? 'now' : until;
}
