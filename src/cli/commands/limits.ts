import { allApps, appsNamed } from '../../apps/registry.js';
import { listOf } from '../../apps/roots.js';
import { limitsSheet } from '../../render/reports/limits.js';
import { limitsLocation, reportLimits, type LimitsOptions, type LimitsReport } from '../../reports/limits.js';
import { resolveNames } from '../../store/select.js';
import { defineCommand, EXIT } from '../command.js';
import { formatOf, screenOf } from '../flags/format.js';
import { printJson, warn } from '../output/streams.js';
import { openRedaction } from '../flags/redaction.js';
import { printSheet, REPORT_FORMATS, reportFlags } from '../output/reports.js';
import { queryOf, readQuietly, storeFlags, warnOfProblems } from '../flags/store.js';

export const command = defineCommand({
  usage: 'limits [FLAGS]',
  about:
    "Shows how much of each plan's windows is used, when they reset, and whether the\npresent pace reaches the limit first. It shows only what an app has reported.",
  flags: {
    ...storeFlags,
    app: { ...storeFlags.app, help: 'Whose limits to show (default: all)' },
    ...reportFlags,
  },
  operands: 0,
  examples: ['clawparse limits', 'clawparse limits --app codex --json'],
  async run(values) {
    const format = formatOf(values, REPORT_FORMATS, 'text');
    const given = queryOf(values);
    const snapshot = await readQuietly(limitsLocation(given));
    warnOfProblems(snapshot.problems, snapshot.sessions.length > 0);
    const query = resolveNames(snapshot.sessions, given);
    const redaction = await openRedaction(values, snapshot);
    const report = redaction.mask(reportLimits(snapshot, { ...query, app: query.app ?? 'all' }));
    const advice = adviceFor(report, query, new Set(snapshot.transcripts.map(({ app }) => app.id)));
    const screen = screenOf(values);
    if (format === 'json') await printJson(report);
    else await printSheet(format, screen, limitsSheet(screen, report, advice), report);
    if ((format === 'json' || format === 'csv') && report.limits.length === 0) warn(advice.join('\n'));
    redaction.report();
    return EXIT.done;
  },
});

/** How to get the readings that are lacking. */
function adviceFor({ limits }: LimitsReport, query: LimitsOptions, inUse: Set<string>): string[] {
  const apps = query.app ? appsNamed(listOf(query.app)) : allApps();
  const setups = apps.flatMap(({ id, name, statusLine }) => {
    const isLacking = limits.length === 0 || (inUse.has(id) && !limits.some(({ app }) => app === id));
    if (!statusLine || !isLacking) return [];
    return [
      `${name} gives its limits only to a status line. Add this to ${statusLine.settingsFile}:`,
      statusLine.setting,
    ];
  });
  if (limits.length > 0) return setups;
  return [
    'No app has reported a limit. Codex logs its own with each reply, when it runs on a subscription.',
    ...setups,
  ];
}
