import { sessionsSheet } from '../../render/reports/sessions.js';
import { reportSessions, SESSION_ORDERS } from '../../reports/sessions.js';
import { estimatorFor } from '../../reports/usage/call-figures.js';
import { resolveNames, withHeartbeats } from '../../store/select.js';
import { choose, defineCommand, EXIT, wholeNumber } from '../command.js';
import { estimateFlags, estimateOptionsOf, isForPeople } from '../flags/estimate.js';
import { formatOf, screenOf } from '../flags/format.js';
import { printJson } from '../output/streams.js';
import { printOtherApps } from '../output/other-apps.js';
import { openRedaction } from '../flags/redaction.js';
import { printGaps, printSheet, REPORT_FORMATS, reportFlags, shortIdsOf } from '../output/reports.js';
import { openStore, storeFlags } from '../flags/store.js';

export const command = defineCommand({
  usage: 'sessions [FLAGS]',
  about: 'Lists sessions, newest first.',
  flags: {
    sort: { value: 'ORDER', choices: SESSION_ORDERS, help: `Greatest first, by ${SESSION_ORDERS.join(', ')}` },
    limit: { value: 'N', short: 'n', help: 'List at most this many' },
    conversations: { help: 'A row for each conversation: the stretch between resets' },
    ...estimateFlags,
    ...storeFlags,
    ...reportFlags,
  },
  operands: 0,
  examples: [
    'clawparse sessions --limit 20',
    'clawparse sessions --kind cron --since 7d --sort cost',
    'clawparse sessions --conversations --channel telegram',
    'clawparse sessions --project . --json',
  ],
  async run(values) {
    const format = formatOf(values, REPORT_FORMATS, 'text');
    const sort = choose('sort', values.sort ?? 'updated', SESSION_ORDERS);
    const own = { sort, limit: wholeNumber('limit', values.limit), conversations: values.conversations };
    const estimates = await estimateOptionsOf(values, isForPeople(format));
    const { snapshot, query } = await openStore(values, (all, given) => withHeartbeats(all, resolveNames(all, given)));
    const estimator = await estimatorFor(snapshot.sessions, estimates, snapshot);
    const redaction = await openRedaction(values, snapshot);
    const report = redaction.mask(reportSessions(snapshot, { ...query, ...own }, estimator));
    if (format === 'json') await printJson(report);
    else if (report.matched > 0 || format !== 'text') {
      const screen = screenOf(values);
      await printSheet(
        format,
        screen,
        sessionsSheet(screen, report, shortIdsOf(snapshot), values.conversations ? 'conversation' : 'session'),
        report,
      );
    } else await printGaps(screenOf(values), report);
    await printOtherApps(format, values, snapshot);
    redaction.report();
    return EXIT.done;
  },
});
