import type { ToolFailure } from '../../reports/tools/failures.js';
import type { ToolReport, ToolRow } from '../../reports/tools/tools.js';
import { formatBytes, formatCount, formatDuration, formatShare, plural } from '../figures.js';
import type { Sheet } from '../sheet.js';
import type { ShortId } from '../../store/sessions/short-id.js';
import { barColumn } from '../text/bar.js';
import { truncateArgument } from '../text/paths.js';
import { minuteOf, paint, paragraph, type Screen } from '../text/screen.js';
import type { Column } from '../text/table.js';
import { safeLine, truncate, widthOf } from '../text/terminal-text.js';

export function toolsSheet(screen: Screen, { tools, totals }: ToolReport): Sheet<ToolRow> {
  const figure = (
    title: string,
    field: Exclude<keyof ToolRow, 'tool'>,
    format: (value: number) => string,
    more: Partial<Column<ToolRow>> = {},
  ): Column<ToolRow> => ({
    title,
    cell: (row) => (row[field] === null ? '–' : format(row[field])),
    align: 'right',
    ...more,
  });
  const failing: Partial<Column<ToolRow>> = { style: ({ failed }) => (failed > 0 ? 'red' : 'dim') };
  const hint = totals.failed > 0 ? ['Add --errors to list the failures.'] : [];
  return {
    title: 'Tools',
    columns: [
      { title: 'TOOL', cell: ({ tool }) => tool || '(unnamed)', shrinksTo: 14 },
      figure('CALLS', 'calls', formatCount),
      figure('FAILED', 'failed', formatCount, failing),
      figure('RATE', 'failureRate', formatShare, failing),
      figure('UNANSWERED', 'unanswered', formatCount, {
        style: (row) => (row.unanswered > 0 ? 'yellow' : 'dim'),
        optional: 2,
      }),
      figure('P50', 'p50DurationMs', formatDuration, { optional: 3 }),
      figure('P95', 'p95DurationMs', formatDuration, { optional: 1 }),
      figure('OUTPUT', 'outputBytes', formatBytes, { optional: 3 }),
      figure('OUT P50', 'p50OutputBytes', formatBytes, { optional: 5 }),
      figure('OUT P95', 'p95OutputBytes', formatBytes, { optional: 5 }),
      { ...barColumn('BY CALLS', screen.width < 130 ? 10 : 24, tools, ({ calls }) => [calls, 0]), optional: 4 },
    ],
    rows: tools,
    total: { tool: 'total', ...totals },
    notes: tools.length === 0 ? ['No tool calls.'] : hint,
    fields: ['tool', ...Object.keys(totals)],
  };
}

export function failuresSheet(screen: Screen, report: ToolReport, shortId: ShortId): Sheet<ToolFailure> {
  return {
    title: 'Tool failures',
    columns: [
      { title: 'TIME', cell: ({ timestamp }) => minuteOf(screen, timestamp) },
      { title: 'SESSION', cell: ({ sessionId }) => shortId(sessionId), style: 'dim' },
      { title: 'TITLE', cell: ({ title }) => title ?? '', shrinksTo: 14 },
      { title: 'TOOL', cell: ({ tool }) => tool, style: 'red' },
      { title: 'INPUT', cell: ({ input }) => input, shrinksTo: 14 },
      { title: 'MESSAGE', cell: ({ message }) => message, shrinksTo: 14 },
    ],
    rows: report.errors ?? [],
    notes: [countFailures(report)],
    fields: ['timestamp', 'sessionId', 'title', 'tool', 'input', 'message', 'exitCode', 'file', 'line'],
  };
}

/** For a terminal, where a table would have no room for the message. */
export function renderFailures(screen: Screen, report: ToolReport, shortId: ShortId): string {
  const line = (text: string, used: number): string => truncate(safeLine(text), screen.width - used);
  const entries = (report.errors ?? []).map(({ tool, input, message, exitCode, timestamp, sessionId, title }) => {
    const name = line(tool, 4);
    const argument = truncateArgument(safeLine(input), screen.width - widthOf(name) - 3);
    const place = [minuteOf(screen, timestamp), shortId(sessionId), title].filter(Boolean).join(' · ');
    return [
      `${paint(screen, 'red', `✗ ${name}`)} ${argument}`.trimEnd(),
      `  ${paint(screen, 'dim', line(place, 2))}`,
      paragraph(screen, undefined, `${exitCode ? `exit ${exitCode}: ` : ''}${message || '(no output)'}`, '  '),
      '',
    ].join('\n');
  });
  return entries.join('') + paragraph(screen, 'dim', countFailures(report));
}

function countFailures({ errors = [], totals: { failed, calls } }: ToolReport): string {
  const shown = errors.length < failed ? `; the newest ${formatCount(errors.length)} listed` : '';
  return `${formatCount(failed)} of ${plural(calls, 'tool call')} failed${shown}.`;
}
