import { sessionsSheet } from '../../render/reports/sessions.js';
import { reportSessions, SESSION_ORDERS } from '../../reports/sessions.js';
import { choose, defineCommand, EXIT, wholeNumber } from '../command.js';
import { formatOf, screenOf } from '../format.js';
import { printJson } from '../output.js';
import { openRedaction } from '../redaction.js';
import { printSheet, REPORT_FORMATS, reportFlags, shortIdsOf } from '../report-output.js';
import { queryOf, readStore, storeFlags } from '../store-flags.js';

export const command = defineCommand({
  usage: 'sessions [FLAGS]',
  about: 'Lists sessions, newest first.',
  flags: {
    sort: { value: 'ORDER', help: `Greatest first, by ${SESSION_ORDERS.join(', ')}` },
    limit: { value: 'N', short: 'n', help: 'List at most this many' },
    ...storeFlags,
    ...reportFlags,
  },
  operands: 0,
  examples: [
    'clawparse sessions --limit 20',
    'clawparse sessions --kind cron --since 7d --sort cost',
    'clawparse sessions --project . --json',
  ],
  async run(values) {
    const format = formatOf(values, REPORT_FORMATS, 'text');
    const sort = choose('sort', values.sort ?? 'updated', SESSION_ORDERS);
    const options = { ...queryOf(values), sort, limit: wholeNumber('limit', values.limit) };
    const snapshot = await readStore(options);
    const redaction = await openRedaction(values);
    const report = redaction.mask(reportSessions(snapshot, options));
    if (format === 'json') await printJson(report);
    else if (report.matched > 0 || format !== 'text') {
      const screen = screenOf(values);
      await printSheet(format, screen, sessionsSheet(screen, report, shortIdsOf(snapshot)), report);
    }
    redaction.report();
    return EXIT.done;
  },
});
