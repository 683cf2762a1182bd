import { messageOf } from '../../../transforms/json-fields.js';
import { ALERT_CODES } from '../../../transforms/rules/turn-codes.js';
import { alertsSheet, renderAlert, renderAlerts } from '../../render/reports/alerts.js';
import { reportAlerts, type AlertsOptions } from '../../reports/alerts/alerts.js';
import { parseBudget } from '../../reports/alerts/budget.js';
import type { ReportedAlerts } from '../../reports/alerts/reported.js';
import { resolveNames } from '../../store/select.js';
import { Store, type Snapshot } from '../../store/store.js';
import { AlertCommand } from '../alert-command.js';
import { chooseMany, CliError, defineCommand, EXIT, wholeNumber, type Flags, type Values } from '../command.js';
import { estimateOptionsOf, priceFlags } from '../estimate-flags.js';
import { formatOf, screenOf, streamFormat } from '../format.js';
import { print, printJson, warn } from '../output.js';
import { openRedaction } from '../redaction.js';
import { printGaps, printSheet, REPORT_FORMATS, reportFlags, shortIdsOf } from '../report-output.js';
import { StateFile } from '../state-file.js';
import { stopSignal } from '../stop-signal.js';
import { checkKinds, openStore, queryOf, storeFlags, warnOfProblems } from '../store-flags.js';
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

const EXEC_TIMEOUT_S = 30;
const MAX_EXEC_TIMEOUT_S = 86_400;
/** How long a watch that is told to stop still waits for its commands. */
const EXEC_GRACE_MS = 2000;

interface Run {
  values: Values<typeof flags>;
  options: AlertsOptions;
  exec: AlertCommand | undefined;
  state: StateFile | undefined;
}

export const command = defineCommand({
  usage: 'alerts [FLAGS]',
  about:
    'Reports loops, agents that keep failing, jumps in context, runs of cache misses\nand budgets. It covers the last day, unless --since says otherwise, and exits\nwith 1 if there are any.',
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
      await exec?.finish(values.follow ? EXEC_GRACE_MS : undefined);
      state?.close();
    }
  },
});

async function reportOnce({ values, options, exec, state }: Run): Promise<number> {
  const format = formatOf(values, REPORT_FORMATS, 'text');
  const reported = state && (await reportedIn(state));
  const { snapshot, query } = await openStore(values, resolveNames);
  const found = await reportAlerts(snapshot, { ...query, ...options });
  warnOfProblems(found.problems.slice(snapshot.problems.length));
  const redaction = await openRedaction(values);
  const report = redaction.mask({ ...found, alerts: reported?.add(found.alerts) ?? found.alerts });
  const [screen, shortId] = [screenOf(values), shortIdsOf(snapshot)];
  if (format === 'json') {
    await printJson(report);
  } else if (format === 'text') {
    await print(renderAlerts(screen, report, shortId, state !== undefined));
    await printGaps(screen, report);
  } else {
    await printSheet(format, screen, alertsSheet(screen, report, shortId), report);
  }
  for (const alert of report.alerts) exec?.run(alert);
  if (reported) state.save(() => reported.checkpoint());
  redaction.report();
  return report.alerts.length > 0 ? EXIT.failed : EXIT.done;
}

/** Makes the report again whenever a session changes. Only the sessions that changed are read again. */
async function follow({ values, options, exec, state }: Run): Promise<number> {
  const isText = formatOf(values, ['text', 'json'], streamFormat()) === 'text';
  const [reported, redaction, screen] = [await reportedIn(state), await openRedaction(values), screenOf(values)];
  const store = new Store(queryOf(values));
  const warned = new Set<string>();
  let named: Pick<AlertsOptions, 'session'> | undefined;

  const { storeChanges } = await import('../../live/store-changes.js');
  for await (const snapshot of storeChanges(store, stopSignal())) {
    if (!named) tuneForWatch();
    const { session } = (named ??= namedAtStart(snapshot, values));
    const { alerts, problems } = await reportAlerts(snapshot, { ...queryOf(values), session, ...options });
    warnOfProblems(
      problems.filter(({ source }) => warned.size < warned.add(source).size),
      false,
    );
    for (const alert of redaction.mask(reported.add(alerts))) {
      await print(isText ? renderAlert(screen, alert, shortIdsOf(snapshot)) : `${JSON.stringify(alert)}\n`);
      exec?.run(alert);
    }
    state?.save(() => reported.checkpoint());
  }
  return EXIT.done;
}

/** `latest` stays the session that it is when a watch begins. */
function namedAtStart({ sessions, searched }: Snapshot, values: Run['values']): Pick<AlertsOptions, 'session'> {
  if (sessions.length === 0) warn(['No sessions yet. Looking in:', ...searched].join('\n'));
  else checkKinds(sessions, queryOf(values));
  return resolveNames(sessions, queryOf(values));
}

async function reportedIn(state: StateFile | undefined): Promise<ReportedAlerts> {
  const { ReportedAlerts } = await import('../../reports/alerts/reported.js');
  try {
    return new ReportedAlerts(state?.checkpoint);
  } catch (error) {
    throw state?.unusable(messageOf(error)) ?? error;
  }
}
