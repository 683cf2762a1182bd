import { ACTION_KINDS } from '../../../transforms/formats/tool-actions.js';
import { activitySheet, renderActivity } from '../../render/reports/activity.js';
import { reportActivity } from '../../reports/activity.js';
import { resolveNames } from '../../store/select.js';
import { chooseMany, defineCommand, EXIT } from '../command.js';
import { formatOf, screenOf } from '../flags/format.js';
import { print, printJson } from '../output/streams.js';
import { printOtherApps } from '../output/other-apps.js';
import { openRedaction } from '../flags/redaction.js';
import { printGaps, printSheet, REPORT_FORMATS, reportFlags, shortIdsOf } from '../output/reports.js';
import { openStore, storeFlags, warnOfProblems } from '../flags/store.js';

export const command = defineCommand({
  usage: 'activity [FLAGS]',
  about:
    'Lists the files changed, the commands run and the messages sent, by session.\nIt covers the last day, unless --since says otherwise.',
  flags: {
    only: { value: 'KIND,...', repeats: true, choices: ACTION_KINDS, help: `Only ${ACTION_KINDS.join(', ')}` },
    errors: { help: 'Only what failed' },
    full: { help: 'Do not fold long commands and messages' },
    ...storeFlags,
    ...reportFlags,
  },
  operands: 0,
  examples: [
    'clawparse activity',
    'clawparse activity --since 22:00 --agent ops',
    'clawparse activity --only message --since 7d',
  ],
  async run(values) {
    const format = formatOf(values, REPORT_FORMATS, 'text');
    const only = chooseMany('only', values.only ?? [], ACTION_KINDS);
    const { snapshot, query } = await openStore(values, resolveNames);
    const redaction = await openRedaction(values, snapshot);
    const report = redaction.mask(await reportActivity(snapshot, { ...query, only, errors: values.errors }));
    warnOfProblems(report.problems.slice(snapshot.problems.length));
    const [screen, shortId] = [screenOf(values), shortIdsOf(snapshot)];
    if (format === 'json') await printJson(report);
    else if (format === 'text') await print(renderActivity(screen, report, shortId, values.full));
    else await printSheet(format, screen, activitySheet(screen, report, shortId), report);
    if (format === 'text') await printGaps(screen, report);
    await printOtherApps(format, values, snapshot);
    redaction.report();
    return EXIT.done;
  },
});
