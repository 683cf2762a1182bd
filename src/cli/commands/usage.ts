import { usageSheet } from '../../render/reports/usage.js';
import { DIMENSION_NAMES } from '../../reports/usage/dimensions.js';
import { tallyUsage } from '../../reports/usage/usage.js';
import { resolveNames } from '../../store/select.js';
import { chooseMany, defineCommand, EXIT } from '../command.js';
import { estimateFlags, estimateOptionsOf, isForPeople } from '../flags/estimate.js';
import { formatOf, screenOf } from '../flags/format.js';
import { printJson } from '../output/streams.js';
import { printOtherApps } from '../output/other-apps.js';
import { openRedaction } from '../flags/redaction.js';
import { idsWithAppsOf, printSheet, REPORT_FORMATS, reportFlags, shortIdsOf } from '../output/reports.js';
import { openStore, storeFlags } from '../flags/store.js';

export const command = defineCommand({
  usage: 'usage [FLAGS]',
  about: 'Totals tokens and cost, counting each model call once.',
  flags: {
    by: {
      value: 'GROUP,...',
      repeats: true,
      choices: DIMENSION_NAMES,
      help: `Any of ${DIMENSION_NAMES.join(', ')} (default: day)`,
    },
    rollup: { help: "Count a sub-agent's calls as its parent's" },
    ...estimateFlags,
    ...storeFlags,
    ...reportFlags,
  },
  operands: 0,
  examples: [
    'clawparse usage --since 7d --by day,model',
    'clawparse usage --by cron --since yesterday --until yesterday',
    'clawparse usage --by session --rollup',
    'clawparse usage --since 30d --format html > usage.html',
  ],
  async run(values) {
    const format = formatOf(values, REPORT_FORMATS, 'text');
    const by = chooseMany('by', values.by ?? ['day'], DIMENSION_NAMES);
    const { timezone, rollup } = values;
    const estimates = await estimateOptionsOf(values, false);
    const { snapshot, query } = await openStore(values, resolveNames);
    // The price list is slow to load, so it is not loaded unasked where every call has a cost.
    const needsEstimate = (): boolean =>
      Boolean(snapshot.deleted?.length) ||
      snapshot.sessions.some(({ usage }) => usage.runs().some(({ totals }) => totals.unpricedCalls > 0));
    estimates.estimate ||= isForPeople(format) && !values['no-estimate'] && needsEstimate();
    const groupBy = await tallyUsage(snapshot, { ...query, ...estimates, by, timezone, rollup });
    const redaction = await openRedaction(values, snapshot);
    const unmasked = groupBy(by);
    const report = redaction.mask(unmasked);
    if (format === 'json') {
      await printJson(report);
    } else {
      const screen = screenOf(values);
      const sheet = usageSheet(screen, report, (by.includes('app') ? shortIdsOf : idsWithAppsOf)(snapshot));
      if (format === 'html') {
        const { printUsagePage } = await import('../output/usage-page.js');
        await printUsagePage(
          sheet,
          { report: unmasked, groupBy, snapshot, query, calendar: screen.calendar },
          redaction,
        );
      } else {
        await printSheet(format, screen, sheet, report);
      }
    }
    await printOtherApps(format, values, snapshot);
    redaction.report();
    return EXIT.done;
  },
});
