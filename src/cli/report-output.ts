// How the commands that give reports show them.
import { renderSheet, type Sheet } from '../render/sheet.js';
import { idShortener, type ShortId } from '../render/short-id.js';
import type { Screen } from '../render/text/screen.js';
import type { Coverage } from '../reports/query.js';
import type { Snapshot } from '../store/store.js';
import type { Flags } from './command.js';
import { formatFlags, type OutputFormat } from './format.js';
import { print } from './output.js';
import { redactFlags } from './redaction.js';

export const REPORT_FORMATS = ['text', 'json', 'csv', 'markdown', 'html'] as const;

export const reportFlags = { ...formatFlags(REPORT_FORMATS), ...redactFlags } as const satisfies Flags;

/** Ids just long enough for `show` to tell them apart. */
export function shortIdsOf({ sessions }: Pick<Snapshot, 'sessions'>): ShortId {
  let shorten: ShortId | undefined;
  return (id) => (shorten ??= idShortener(sessions.map(({ session }) => session.id)))(id);
}

export async function printSheet<Row extends object>(
  format: Exclude<OutputFormat, 'json'>,
  screen: Screen,
  sheet: Sheet<Row>,
  coverage?: Coverage,
): Promise<void> {
  if (format === 'text') return print(renderSheet(screen, sheet));
  if (format === 'csv') return print((await import('../render/csv.js')).renderCsv(sheet));
  const render =
    format === 'html'
      ? (await import('../render/html/sheet.js')).htmlSheet
      : (await import('../render/markdown/sheet.js')).markdownSheet;
  return print(render(withCoverage(sheet, coverage)));
}

/** A document is read far from the warnings on stderr, so it has to carry one itself. */
export function withCoverage<Row extends object>(sheet: Sheet<Row>, coverage: Coverage | undefined): Sheet<Row> {
  if (coverage?.complete !== false) return sheet;
  return { ...sheet, notes: [...sheet.notes, 'This may be incomplete: some transcripts were damaged or unreadable.'] };
}
