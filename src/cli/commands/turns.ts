import { turnsSheet } from '../../render/reports/turns.js';
import { TURN_ORDERS } from '../../reports/turns/ranking.js';
import { reportTurns } from '../../reports/turns/turns.js';
import { resolveNames } from '../../store/select.js';
import { choose, defineCommand, EXIT, wholeNumber } from '../command.js';
import { estimateFlags, estimateOptionsOf, isForPeople } from '../flags/estimate.js';
import { formatOf, screenOf } from '../flags/format.js';
import { printJson } from '../output/streams.js';
import { printOtherApps } from '../output/other-apps.js';
import { openRedaction } from '../flags/redaction.js';
import { printSheet, REPORT_FORMATS, reportFlags, shortIdsOf } from '../output/reports.js';
import { openStore, storeFlags, warnOfProblems } from '../flags/store.js';

export const command = defineCommand({
  usage: 'turns [ID] [FLAGS]',
  about:
    'Lists turns, newest first: each prompt, with what followed it and what that cost.\nID is short for --session ID.',
  flags: {
    sort: { value: 'ORDER', choices: TURN_ORDERS, help: `Greatest first, by ${TURN_ORDERS.join(', ')}` },
    limit: { value: 'N', short: 'n', help: 'List at most this many' },
    ...estimateFlags,
    ...storeFlags,
    ...reportFlags,
  },
  operands: 1,
  examples: [
    'clawparse turns --sort cost --limit 10',
    'clawparse turns latest@last',
    'clawparse turns --kind heartbeat --since 7d --json',
  ],
  async run(values, ids) {
    const format = formatOf(values, REPORT_FORMATS, 'text');
    const sort = choose('sort', values.sort ?? 'time', TURN_ORDERS);
    const own = {
      sort,
      limit: wholeNumber('limit', values.limit),
      ...(await estimateOptionsOf(values, isForPeople(format))),
    };
    const { snapshot, query } = await openStore(
      { ...values, session: [...ids, ...(values.session ?? [])] },
      resolveNames,
    );
    const redaction = await openRedaction(values, snapshot);
    const report = redaction.mask(await reportTurns(snapshot, { ...query, ...own }));
    warnOfProblems(report.problems.slice(snapshot.problems.length));
    const screen = screenOf(values);
    if (format === 'json') await printJson(report);
    else await printSheet(format, screen, turnsSheet(screen, report, shortIdsOf(snapshot)), report);
    await printOtherApps(format, values, snapshot);
    redaction.report();
    return EXIT.done;
  },
});
