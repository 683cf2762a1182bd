import { unwatchFile, watchFile } from 'node:fs';
import { ALERT_CODES } from '../../../transforms/rules/turn-codes.js';
import { alertsSheet, renderAlert, renderAlerts } from '../../render/reports/alerts.js';
import { reportAlerts, type Alert, type AlertsOptions } from '../../reports/alerts/alerts.js';
import { parseBudget } from '../../reports/alerts/budget.js';
import { keptLimitsFile } from '../../store/kept-limits.js';
import { resolveNames } from '../../store/select.js';
import { Store, type Snapshot } from '../../store/store.js';
import { AlertCommand } from '../alerts/exec.js';
import type { AlertOutbox } from '../alerts/outbox.js';
import { chooseMany, CliError, defineCommand, EXIT, wholeNumber, type Flags, type Values } from '../command.js';
import { withDefaultApps } from '../flags/apps.js';
import { estimateOptionsOf, priceFlags } from '../flags/estimate.js';
import { formatOf, screenOf, streamFormat } from '../flags/format.js';
import { print, printJson, printPieces, warn } from '../output/streams.js';
import { printOtherApps } from '../output/other-apps.js';
import { learnNames, openRedaction } from '../flags/redaction.js';
import { printGaps, printSheet, REPORT_FORMATS, reportFlags, idsWithAppsOf } from '../output/reports.js';
import { StateFile } from '../state-file.js';
import { stopSignal } from '../stop-signal.js';
import { checkKinds, openStore, queryOf, storeFlags, warnOfProblems } from '../flags/store.js';
import { tuneForWatch } from '../tuning.js';

const flags = {
  only: { value: 'CODE,...', repeats: true, choices: ALERT_CODES, help: `Only ${ALERT_CODES.join(', ')}` },
  budget: { value: 'N/PERIOD', repeats: true, help: 'Dollars for a day, week or month, such as 50/month' },
  follow: { short: 'f', help: 'Keep watching, and report each alert once, as it arises' },
  state: { value: 'FILE', help: 'Keep what was reported here, and report only what is new' },
  exec: { value: 'CMD', help: 'Run this shell command for each, with the alert as JSON on its stdin' },
  'exec-timeout': { value: 'SECONDS', help: 'Stop the command after this long (default: 30)' },
  ...priceFlags,
  ...storeFlags,
  ...reportFlags,
} as const satisfies Flags;

const KEPT_LIMITS_POLL_MS = 1000;
const EXEC_TIMEOUT_S = 30;
const MAX_EXEC_TIMEOUT_S = 86_400;

interface Run {
  values: Values<typeof flags>;
  options: AlertsOptions;
  exec: AlertCommand | undefined;
  state: StateFile | undefined;
}

export const command = defineCommand({
  usage: 'alerts [FLAGS]',
  about:
    'Reports loops, agents that keep failing, jumps in context, runs of cache misses,\nbudgets and plan limits that are nearly used up. It covers the last day, unless\n--since says otherwise, and exits with 1 if there are any.',
  flags,
  operands: 0,
  examples: [
    'clawparse alerts --budget 50/month',
    'clawparse alerts --only loop,failing --since 7d --json',
    'clawparse alerts --follow --state alerts.json --exec ./notify.sh',
  ],
  async run(values) {
    const only = chooseMany('only', values.only ?? [], ALERT_CODES);
    const budgets = values.budget?.map(parseBudget);
    if (only.join() === 'budget' && !budgets) throw new CliError('Which budget? Add one, such as --budget 50/month.');
    const options = { only, budgets, timezone: values.timezone, ...(await estimateOptionsOf(values, true)) };
    const seconds = wholeNumber('exec-timeout', values['exec-timeout']) ?? EXEC_TIMEOUT_S;
    if (seconds < 1 || seconds > MAX_EXEC_TIMEOUT_S)
      throw new CliError(`--exec-timeout takes 1 to ${MAX_EXEC_TIMEOUT_S} seconds.`);
    const exec = values.exec === undefined ? undefined : new AlertCommand(values.exec, seconds * 1000);
    const state = values.state === undefined ? undefined : new StateFile(values.state);
    try {
      return await (values.follow ? follow : reportOnce)({ values, options, exec, state });
    } finally {
      state?.close();
    }
  },
});

async function reportOnce(run: Run): Promise<number> {
  const { values, options, exec, state } = run;
  const format = formatOf(values, REPORT_FORMATS, 'text');
  const redaction = await openRedaction(values);
  const outbox = (state ?? exec) && (await openOutbox(run, (alert) => redaction.mask(alert)));
  const { snapshot, query } = await openStore(values, resolveNames);
  learnNames(redaction.homes, snapshot);
  const found = await reportAlerts(snapshot, { ...query, ...options });
  warnOfProblems(found.problems.slice(snapshot.problems.length));
  const [screen, shortId] = [screenOf(values), idsWithAppsOf(snapshot)];
  let hasPrintedAny = false;

  async function printReport(alerts: Alert[]): Promise<void> {
    const report = { ...redaction.mask({ ...found, alerts: [] }), alerts };
    hasPrintedAny = alerts.length > 0;
    if (format === 'json') return printJson(report);
    if (format !== 'text') return printSheet(format, screen, alertsSheet(screen, report, shortId), report);
    await print(renderAlerts(screen, report, shortId, state !== undefined));
    await printGaps(screen, report);
  }

  await (outbox?.deliver(found.alerts, printReport) ?? printReport(redaction.mask(found.alerts)));
  // A scheduled run says only what is new.
  if (!state) await printOtherApps(format, values, snapshot);
  redaction.report();
  const isDelivered = (await outbox?.close(stopSignal())) ?? true;
  return hasPrintedAny || !isDelivered ? EXIT.failed : EXIT.done;
}

/** Makes the report again whenever a session changes. Only the sessions that changed are read again. */
async function follow(run: Run): Promise<number> {
  const { values, options } = run;
  const isText = formatOf(values, ['text', 'json'], streamFormat()) === 'text';
  const [redaction, screen] = [await openRedaction(values), screenOf(values)];
  const outbox = await openOutbox(run, (alert) => redaction.mask(alert));
  const store = new Store(await withDefaultApps(queryOf(values)));
  const warned = new Set<string>();
  let named: Pick<AlertsOptions, 'session'> | undefined;

  let latest: Snapshot | undefined;
  let reporting = Promise.resolve();

  async function report(snapshot: Snapshot): Promise<void> {
    if (!named) tuneForWatch();
    const { session } = (named ??= namedAtStart(snapshot, values));
    learnNames(redaction.homes, snapshot);
    const { alerts, problems } = await reportAlerts(snapshot, { ...queryOf(values), session, ...options });
    warnOfProblems(
      problems.filter(({ source }) => warned.size < warned.add(source).size),
      false,
    );
    const render = (alert: Alert): string =>
      isText ? renderAlert(screen, alert, idsWithAppsOf(snapshot)) : `${JSON.stringify(alert)}\n`;
    await outbox.deliver(alerts, (fresh) => printPieces(fresh.map(render)));
  }

  const reportInTurn = (): Promise<void> => (reporting = reporting.then(() => latest && report(latest)));
  // `statusline` keeps a reading after the log's last change. A failure here is thrown by the next report.
  const kept = keptLimitsFile();
  watchFile(kept, { interval: KEPT_LIMITS_POLL_MS, persistent: false }, () => void reportInTurn().catch(() => {}));

  const { storeChanges } = await import('../../live/store-changes.js');
  try {
    for await (latest of storeChanges(store, stopSignal())) await reportInTurn();
    await reporting;
  } finally {
    unwatchFile(kept);
    await outbox.close(AbortSignal.abort());
  }
  return EXIT.done;
}

/** `latest` stays the session that it is when a watch begins. */
function namedAtStart({ sessions, searched }: Snapshot, values: Run['values']): Pick<AlertsOptions, 'session'> {
  if (sessions.length === 0) warn(['No sessions yet. Looking in:', ...searched].join('\n'));
  else checkKinds(sessions, queryOf(values));
  return resolveNames(sessions, queryOf(values));
}

async function openOutbox({ values, exec, state }: Run, mask: (alert: Alert) => Alert): Promise<AlertOutbox> {
  const { AlertOutbox } = await import('../alerts/outbox.js');
  return new AlertOutbox({ state, exec, retries: values.follow === true, mask });
}
