import { updatePrices } from '../../prices/update.js';
import { plural } from '../../render/figures.js';
import { pricesSheet } from '../../render/reports/prices.js';
import { safeLine } from '../../render/text/terminal-text.js';
import { reportPrices } from '../../reports/prices.js';
import { resolveNames } from '../../store/select.js';
import { CliError, defineCommand, EXIT } from '../command.js';
import { configured } from '../config/file.js';
import { estimateOptionsOf, priceFlags } from '../flags/estimate.js';
import { formatOf, screenOf } from '../flags/format.js';
import { print, printJson } from '../output/streams.js';
import { printOtherApps } from '../output/other-apps.js';
import { openRedaction } from '../flags/redaction.js';
import { printSheet, REPORT_FORMATS, reportFlags } from '../output/reports.js';
import { openStore, storeFlags } from '../flags/store.js';

export const command = defineCommand({
  usage: 'prices [update] [FLAGS]',
  about:
    'Shows each model in use, with its rates and where they came from.\n"update" fetches a newer price list, which no other command does.',
  flags: {
    from: { value: 'URL|FILE', help: "With update, a list in LiteLLM's format (default: LiteLLM's own)" },
    prices: priceFlags.prices,
    ...storeFlags,
    ...reportFlags,
  },
  operands: 1,
  examples: ['clawparse prices --app all', 'clawparse prices update', 'clawparse prices update --from list.json'],
  async run(values, [action]) {
    if (action === 'update') {
      if (values.from === '') throw new CliError('--from needs a value: --from URL|FILE');
      const isJson = formatOf(values, ['text', 'json'], 'text') === 'json';
      const update = await updatePrices({ from: values.from });
      const done = `Stored the prices of ${plural(update.models, 'model')} from ${update.from} in ${update.path}.`;
      await (isJson ? printJson(update) : print(`${safeLine(done)}\n`));
      return EXIT.done;
    }
    if (action !== undefined) throw new CliError(`Unexpected "${action}". Use "prices" or "prices update".`);
    if (values.from !== undefined && !configured.has('from')) throw new CliError('--from goes with "prices update".');
    const format = formatOf(values, REPORT_FORMATS, 'text');
    const { prices } = await estimateOptionsOf(values, true);
    const { snapshot, query } = await openStore(values, resolveNames);
    const redaction = await openRedaction(values, snapshot);
    const report = redaction.mask(reportPrices(snapshot, { ...query, prices }));
    if (format === 'json') await printJson(report);
    else await printSheet(format, screenOf(values), pricesSheet(report), report);
    await printOtherApps(format, values, snapshot);
    redaction.report();
    return EXIT.done;
  },
});
