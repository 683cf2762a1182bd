import { renderUsage } from '../../render/usage.js';
import { DIMENSION_NAMES } from '../../reports/usage-dimensions.js';
import { reportUsage } from '../../reports/usage.js';
import { chooseMany, defineCommand, EXIT } from '../command.js';
import { formatFlags, formatOf, screenOf } from '../format.js';
import { print, printJson } from '../output.js';
import { queryOf, readStore, storeFlags } from '../store-flags.js';

const FORMATS = ['text', 'json'] as const;

export const command = defineCommand({
  usage: 'usage [FLAGS]',
  about: `Totals tokens and cost, counting each model call once. Groups by any of:\n${DIMENSION_NAMES.join(', ')}.`,
  flags: {
    by: { value: 'GROUP,...', repeats: true, help: 'What to group by (default: day)' },
    ...storeFlags,
    ...formatFlags(FORMATS),
  },
  operands: 0,
  examples: [
    'clawparse usage --since 7d --by day,model',
    'clawparse usage --by cron --since yesterday --until yesterday',
  ],
  async run(values) {
    const format = formatOf(values, FORMATS, 'text');
    const options = {
      ...queryOf(values),
      by: chooseMany('by', values.by ?? ['day'], DIMENSION_NAMES),
      timezone: values.timezone,
    };
    const report = reportUsage(await readStore(options), options);
    await (format === 'json' ? printJson(report) : print(renderUsage(screenOf(values), report)));
    return EXIT.done;
  },
});
