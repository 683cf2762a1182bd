// Output for the commands that print reports.
import { withAppIcons } from '../../render/app-column.js';
import { renderSheet, type Sheet } from '../../render/sheet.js';
import { describeGaps } from '../../render/spend.js';
import { paragraph, type Screen } from '../../render/text/screen.js';
import { shortIdsOf } from '../../reports/commands.js';
import type { Coverage } from '../../reports/query.js';
import { isComplete } from '../../sources/problems.js';
import type { ShortId } from '../../store/sessions/short-id.js';
import type { Snapshot } from '../../store/store.js';
import type { Flags } from '../command.js';
import { formatFlags, type OutputFormat } from '../flags/format.js';
import { print, printPieces, warn } from './streams.js';
import { redactFlags } from '../flags/redaction.js';

export const REPORT_FORMATS = ['text', 'json', 'csv', 'markdown', 'html'] as const;

export const reportFlags = { ...formatFlags(REPORT_FORMATS), ...redactFlags } as const satisfies Flags;

export { shortIdsOf };

/** For a report that does not name each session's app itself. */
export function idsWithAppsOf(snapshot: Snapshot): ShortId {
  return withAppIcons(shortIdsOf(snapshot), snapshot);
}

export async function printSheet<Row extends object>(
  format: Exclude<OutputFormat, 'json'>,
  screen: Screen,
  sheet: Sheet<Row>,
  coverage?: Coverage,
): Promise<void> {
  if (format === 'text') {
    await print(renderSheet(screen, sheet));
    await printGaps(screen, coverage);
  } else if (format === 'csv') {
    await print((await import('../../render/csv.js')).renderCsv(sheet));
    // A line that is no record would break the file.
    describeGaps(coverage?.gaps ?? []).forEach(warn);
  } else if (format === 'html') {
    await printPieces((await import('../../render/html/sheet.js')).htmlSheet(withCoverage(sheet, coverage)));
  } else {
    await print((await import('../../render/markdown/sheet.js')).markdownSheet(withCoverage(sheet, coverage)));
  }
}

/** For a text view that is no sheet. */
export async function printGaps(screen: Screen, coverage: Coverage | undefined): Promise<void> {
  for (const line of describeGaps(coverage?.gaps ?? [])) await print(paragraph(screen, 'yellow', line));
}

export function withCoverage<Row extends object>(sheet: Sheet<Row>, coverage: Coverage | undefined): Sheet<Row> {
  return { ...sheet, notes: [...sheet.notes, ...describeGaps(coverage?.gaps ?? []), ...incompleteNote(coverage)] };
}

/** A document is read far from the warnings on stderr, so it has to carry one itself. */
export function incompleteNote(coverage: Coverage | undefined): string[] {
  return coverage && !isComplete(coverage.problems)
    ? ['This may be incomplete: some transcripts were damaged or unreadable.']
    : [];
}
