import { usagePage } from '../../render/html/usage.js';
import { amountBy, measureOf } from '../../render/reports/usage.js';
import type { Sheet } from '../../render/sheet.js';
import { describeGaps } from '../../render/spend.js';
import type { Calendar } from '../../reports/calendar.js';
import { commandsFor } from '../../reports/commands.js';
import type { Query } from '../../reports/query.js';
import { overviewOf } from '../../reports/usage/overview.js';
import type { GroupUsage, UsageReport, UsageRow } from '../../reports/usage/usage.js';
import type { Snapshot } from '../../store/store.js';
import type { Redaction } from '../flags/redaction.js';
import { idsWithAppsOf, incompleteNote, withCoverage } from './reports.js';
import { printPieces } from './streams.js';

interface Counted {
  /** Not masked, since a row's detail is found by its names. */
  report: UsageReport;
  groupBy: GroupUsage;
  snapshot: Snapshot;
  query: Query;
  calendar: Calendar;
}

export async function printUsagePage(
  sheet: Sheet<UsageRow>,
  { report, groupBy, snapshot, query, calendar }: Counted,
  { mask }: Redaction,
): Promise<void> {
  const measure = measureOf(report.totals);
  const overview = overviewOf(report, groupBy, {
    amountOf: (figures) => amountBy(measure, figures),
    firstDay: query.since && calendar.dayNumber(query.since.getTime() - 1) + 1,
  });
  const commandFor = commandsFor(snapshot, query);
  await printPieces(
    usagePage(withCoverage(sheet, report), mask(overview), {
      shortId: idsWithAppsOf(snapshot),
      commandFor: (...words) => mask(commandFor(...words)),
      hasGaps: describeGaps(report.gaps).length + incompleteNote(report).length > 0,
    }),
  );
}
