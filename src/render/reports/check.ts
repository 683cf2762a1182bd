import type { CheckReport } from '../../reports/check/check.js';
import type { Finding } from '../../reports/check/findings.js';
import type { UnknownRecords } from '../../reports/check/unknown-records.js';
import { groupBy } from '../../../transforms/group-by.js';
import { plural } from '../figures.js';
import type { Sheet } from '../sheet.js';
import { paint, paragraph, type Screen, type Style } from '../text/screen.js';
import { safeLine } from '../text/terminal-text.js';

/** Of one kind in one file, before the rest are folded. */
const FOLD = 10;
const LINE_WIDTH = 7;
const CODE_WIDTH = 20;
const UNKNOWN_MEANING =
  'These are no damage, and most likely come from a newer release of their writer. Reports leave them out, with any tokens that they count.';

export function checkSheet(report: CheckReport): Sheet<Finding> {
  return {
    title: 'Transcript check',
    columns: [
      { title: 'FILE', cell: ({ file }) => file, shrinksTo: 20 },
      { title: 'LINE', cell: ({ line }) => String(line ?? ''), align: 'right' },
      { title: 'SEVERITY', cell: ({ severity }) => severity, style: styleOf },
      { title: 'CODE', cell: ({ code }) => code },
      { title: 'FOUND', cell: ({ message }) => message, shrinksTo: 20 },
    ],
    rows: report.findings,
    notes: [
      ...kindsOf(report).map(({ code, meaning }) => `${code}: ${meaning}`),
      ...report.unknownRecords.map((one) => `Not understood: ${one.type}: ${describeUnknown(one)}`),
      verdictOf(report),
    ],
    fields: ['file', 'line', 'sessionId', 'severity', 'code', 'message', 'meaning'],
  };
}

/** Findings by file, and then what each kind means, said once. */
export function renderCheck(screen: Screen, report: CheckReport, isFull: boolean): string {
  const byFile = groupBy(report.findings, ({ file }) => [file]);
  // A path is never cut or wrapped, so that it can be copied.
  const files = [...byFile].map(
    ([file, findings]) => `${paint(screen, 'bold', safeLine(file))}\n${renderFindings(screen, findings, isFull)}\n`,
  );
  const meanings = kindsOf(report).map(
    (kind) =>
      `${paint(screen, styleOf(kind), kind.code)} (${kind.severity})\n${paragraph(screen, 'dim', kind.meaning, '  ')}`,
  );
  const style = report.errors > 0 ? 'red' : report.warnings > 0 ? 'yellow' : 'green';
  return [
    ...files,
    ...meanings,
    meanings.length > 0 ? '\n' : '',
    renderUnknown(screen, report.unknownRecords, isFull),
    paragraph(screen, style, verdictOf(report)),
  ].join('');
}

function renderFindings(screen: Screen, findings: Finding[], isFull: boolean): string {
  const counts = new Map<string, number>();
  const indent = ' '.repeat(screen.width < 60 ? LINE_WIDTH : LINE_WIDTH + 2 + CODE_WIDTH);
  let text = '';
  for (const one of findings) {
    const count = (counts.get(one.code) ?? 0) + 1;
    counts.set(one.code, count);
    if (count > FOLD && !isFull) continue;
    const message = paragraph(screen, undefined, one.message, indent);
    const rest = screen.width < 60 ? `\n${message}` : ' '.repeat(CODE_WIDTH - one.code.length) + message.trimStart();
    text += `${String(one.line ?? '').padStart(LINE_WIDTH)}  ${paint(screen, styleOf(one), one.code)}${rest}`;
  }
  const folded = isFull ? [] : [...counts].filter(([, count]) => count > FOLD);
  return (
    text +
    folded.map(([code, count]) => paragraph(screen, 'dim', `… ${count - FOLD} more ${code} (--full)`, '  ')).join('')
  );
}

function renderUnknown(screen: Screen, types: UnknownRecords[], isFull: boolean): string {
  if (types.length === 0) return '';
  const listed = isFull ? types : types.slice(0, FOLD * 2);
  const rows = listed.map(
    (one) =>
      paragraph(
        screen,
        one.withTokens > 0 ? 'yellow' : undefined,
        `${safeLine(one.type)}: ${safeLine(describeUnknown(one))}`,
        '  ',
      ) + `    ${paint(screen, 'dim', safeLine(one.file))}\n`,
  );
  const folded = types.length - listed.length;
  if (folded > 0) rows.push(paragraph(screen, 'dim', `… ${plural(folded, 'more type')} (--full)`, '  '));
  const heading = paint(screen, 'bold', 'Records not understood');
  return `${heading}\n${rows.join('')}${paragraph(screen, 'dim', UNKNOWN_MEANING, '  ')}\n`;
}

/** Such as `3 records, 2 with token counts, written by codex 0.180.0`. */
function describeUnknown({ app, count, withTokens, writerVersions }: UnknownRecords): string {
  const versions = writerVersions.join(', ');
  const writer = `${app ?? (versions && 'version')} ${versions}`.trim();
  const tokens = withTokens > 0 && `${withTokens} with token counts`;
  return [plural(count, 'record'), tokens, writer && `written by ${writer}`].filter(Boolean).join(', ');
}

function kindsOf({ findings }: CheckReport): Finding[] {
  return [...new Map(findings.map((one) => [one.code, one])).values()];
}

function styleOf({ severity }: Finding): Style {
  return severity === 'error' ? 'red' : 'yellow';
}

function verdictOf({ checked, errors, warnings, unknownRecords }: CheckReport): string {
  const found =
    errors + warnings === 0 ? 'nothing is wrong' : `${plural(errors, 'error')}, ${plural(warnings, 'warning')}`;
  const unknown = unknownRecords.length > 0 ? `; ${plural(unknownRecords.length, 'record type')} not understood` : '';
  return `Checked ${plural(checked, 'transcript')}: ${found}${unknown}.`;
}
