import { readFileSync } from 'node:fs';
import { causeOf } from '../../disk/errors.js';
import { usageSheet } from '../../render/reports/usage.js';
import { DIMENSION_NAMES } from '../../reports/usage/dimensions.js';
import type { Prices } from '../../reports/usage/prices.js';
import { tallyUsage } from '../../reports/usage/usage.js';
import { chooseMany, CliError, defineCommand, EXIT } from '../command.js';
import { formatOf, screenOf } from '../format.js';
import { print, printJson } from '../output.js';
import { openRedaction } from '../redaction.js';
import { printSheet, REPORT_FORMATS, reportFlags, shortIdsOf, withCoverage } from '../report-output.js';
import { queryOf, readStore, storeFlags } from '../store-flags.js';

export const command = defineCommand({
  usage: 'usage [FLAGS]',
  about: `Totals tokens and cost, counting each model call once. Groups by any of:\n${DIMENSION_NAMES.join(', ')}.`,
  flags: {
    by: { value: 'GROUP,...', repeats: true, help: 'What to group by (default: day)' },
    rollup: { help: "Count a sub-agent's calls as its parent's" },
    estimate: { help: 'Estimate the unpriced calls from list prices, offline' },
    prices: { value: 'FILE', help: 'Estimate with your own prices first: JSON, dollars a million tokens' },
    ...storeFlags,
    ...reportFlags,
  },
  operands: 0,
  examples: [
    'clawparse usage --since 7d --by day,model --estimate',
    'clawparse usage --by cron --since yesterday --until yesterday',
    'clawparse usage --by session --rollup',
    'clawparse usage --since 30d --format html > usage.html',
  ],
  async run(values) {
    const format = formatOf(values, REPORT_FORMATS, 'text');
    const by = chooseMany('by', values.by ?? ['day'], DIMENSION_NAMES);
    const { timezone, rollup, estimate } = values;
    const prices = values.prices === undefined ? undefined : await readPrices(values.prices);
    const options = { ...queryOf(values), timezone, rollup, estimate, prices };
    const snapshot = await readStore(options);
    const groupBy = await tallyUsage(snapshot, options);
    const redaction = await openRedaction(values);
    const report = redaction.mask(groupBy(by));
    if (format === 'json') {
      await printJson(report);
    } else {
      const screen = screenOf(values);
      const sheet = usageSheet(screen, report, shortIdsOf(snapshot));
      if (format === 'html') {
        const { usagePage } = await import('../../render/html/usage.js');
        await print(usagePage(withCoverage(sheet, report), (other) => redaction.mask(groupBy(other))));
      } else {
        await printSheet(format, screen, sheet, report);
      }
    }
    redaction.report();
    return EXIT.done;
  },
});

async function readPrices(file: string): Promise<Prices> {
  const { checkPrices } = await import('../../reports/usage/prices.js');
  // JSON5, as OpenClaw's configuration is, so that prices can be pasted from there.
  const { default: json5 } = await import('json5');
  try {
    return checkPrices(json5.parse(readFileSync(file, 'utf8')));
  } catch (error) {
    const advice = error instanceof SyntaxError ? '. It should hold one JSON object, with a price for each model.' : '';
    throw new CliError(`Cannot use the prices in ${file}: ${causeOf(error)}${advice}`);
  }
}
