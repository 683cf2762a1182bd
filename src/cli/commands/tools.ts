import { failuresSheet, renderFailures, toolsSheet } from '../../render/reports/tools.js';
import { reportTools } from '../../reports/tools/tools.js';
import { CliError, defineCommand, EXIT, listed, wholeNumber } from '../command.js';
import { formatOf, screenOf } from '../flags/format.js';
import { print, printJson } from '../output/streams.js';
import { printOtherApps } from '../output/other-apps.js';
import { openRedaction } from '../flags/redaction.js';
import { printGaps, printSheet, REPORT_FORMATS, reportFlags, idsWithAppsOf } from '../output/reports.js';
import { openStore, storeFlags, warnOfProblems } from '../flags/store.js';

export const command = defineCommand({
  usage: 'tools [FLAGS]',
  about: 'Shows how often each tool ran and failed, how long it took and how much it said.',
  flags: {
    errors: { help: 'List the failures, newest first' },
    tool: { value: 'NAME,...', repeats: true, help: 'Only these tools' },
    limit: { value: 'N', short: 'n', help: 'With --errors, list at most this many' },
    ...storeFlags,
    ...reportFlags,
  },
  operands: 0,
  examples: ['clawparse tools --since 7d', 'clawparse tools --errors --tool exec --limit 20'],
  async run(values) {
    const format = formatOf(values, REPORT_FORMATS, 'text');
    const [errors, tool] = [values.errors, listed(values.tool)];
    if (values.limit !== undefined && !errors)
      throw new CliError('--limit shortens the list of failures. Add --errors.');
    const limit = wholeNumber('limit', values.limit);
    const { snapshot, query } = await openStore(values);
    const options = { ...query, errors, tool, limit };
    const redaction = await openRedaction(values, snapshot);
    const report = redaction.mask(await reportTools(snapshot, options, redaction.mask));
    warnOfProblems(report.problems.slice(snapshot.problems.length));
    const screen = screenOf(values);
    if (format === 'json') await printJson(report);
    else if (!errors) await printSheet(format, screen, toolsSheet(screen, report), report);
    else if (format === 'text') await print(renderFailures(screen, report, idsWithAppsOf(snapshot)));
    else await printSheet(format, screen, failuresSheet(screen, report, idsWithAppsOf(snapshot)), report);
    if (format === 'text' && errors) await printGaps(screen, report);
    await printOtherApps(format, values, snapshot);
    redaction.report();
    return EXIT.done;
  },
});
