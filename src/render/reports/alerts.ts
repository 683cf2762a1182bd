import type { Alert, AlertsReport } from '../../reports/alerts/alerts.js';
import { plural } from '../figures.js';
import { TOTALS_FIELDS, type Sheet } from '../sheet.js';
import type { ShortId } from '../../store/sessions/short-id.js';
import { describeCalls, describeSplit, formatSpend, knownFigures } from '../spend.js';
import { commandLine, minuteOf, paint, paragraph, periodOf, type Screen, type Style } from '../text/screen.js';
import { safeLine, truncate } from '../text/terminal-text.js';

const STYLES: Record<Alert['code'], Style> = {
  loop: 'red',
  failing: 'red',
  budget: 'red',
  limit: 'red',
  context: 'yellow',
  cache: 'yellow',
};

export function alertsSheet(screen: Screen, report: AlertsReport, shortId: ShortId): Sheet<Alert> {
  return {
    title: 'Alerts',
    columns: [
      { title: 'ALERT', cell: ({ code }) => code, style: ({ code }) => STYLES[code] },
      { title: 'TIME', cell: ({ timestamp }) => minuteOf(screen, timestamp) },
      { title: 'SESSION', cell: ({ sessionId = '' }) => shortId(sessionId), style: 'dim' },
      { title: 'TITLE', cell: ({ title }) => title ?? '', shrinksTo: 14 },
      { title: 'WHAT HAPPENED', cell: ({ message }) => message, shrinksTo: 20 },
      { title: 'SO FAR', cell: ({ usage, limit }) => (limit ? '' : formatSpend(usage)), align: 'right' },
    ],
    rows: report.alerts,
    notes: [countAlerts(screen, report)],
    commandOf: ({ command }) => command,
    fields: [
      'code',
      'timestamp',
      'sessionId',
      'agent',
      'title',
      'turn',
      'message',
      ...TOTALS_FIELDS,
      'estimatedCost',
      'command',
      'totalCost',
    ],
    record: (alert) => ({ ...alert, ...knownFigures(alert.usage) }),
  };
}

export function renderAlerts(screen: Screen, report: AlertsReport, shortId: ShortId, isOnlyNew = false): string {
  const alerts = report.alerts.map((alert) => renderAlert(screen, alert, shortId));
  return (
    alerts.join('') + paragraph(screen, alerts.length > 0 ? 'dim' : 'green', countAlerts(screen, report, isOnlyNew))
  );
}

export function renderAlert(screen: Screen, alert: Alert, shortId: ShortId): string {
  const { code, timestamp, sessionId, agent, title, message, usage, command } = alert;
  const place = [minuteOf(screen, timestamp), agent, sessionId && shortId(sessionId), title].filter(Boolean);
  const where = truncate(safeLine(place.join(' · ')), screen.width - code.length - 4);
  return [
    `${paint(screen, 'bold', paint(screen, STYLES[code], `▲ ${code}`))}  ${paint(screen, 'dim', where)}\n`,
    paragraph(screen, undefined, message, '  '),
    alert.limit ? '' : paragraph(screen, undefined, `So far: ${formatSpend(usage)} for ${describeCalls(usage)}.`, '  '),
    // A budget's message has the split already.
    ...(alert.budget ? [] : describeSplit(usage)).map((split) => paragraph(screen, 'dim', split, '  ')),
    commandLine(screen, command, '  '),
    '\n',
  ].join('');
}

function countAlerts(screen: Screen, report: AlertsReport, isOnlyNew = false): string {
  const noun = isOnlyNew ? 'new alert' : 'alert';
  const { length } = report.alerts;
  return `${length === 0 ? `No ${noun}s` : plural(length, noun)} ${periodOf(screen, report)}.`;
}
