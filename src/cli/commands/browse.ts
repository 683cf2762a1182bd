import { SESSION_ORDERS } from '../../reports/sessions.js';
import { choose, CliError, defineCommand, EXIT } from '../command.js';
import { estimateOptionsOf, priceFlags } from '../flags/estimate.js';
import { formatFlags, screenOf } from '../flags/format.js';
import { homesOf } from '../flags/redaction.js';
import { queryOf, storeFlags } from '../flags/store.js';
import { tuneForScan, tuneForSmallHeap } from '../tuning.js';

export const command = defineCommand({
  usage: 'browse [FLAGS]',
  about: "Shows every app's sessions and their messages in one live view. Press ? in it\nfor the keys.",
  flags: {
    sort: { value: 'ORDER', choices: SESSION_ORDERS, help: `Greatest first, by ${SESSION_ORDERS.join(', ')}` },
    ...storeFlags,
    app: { ...storeFlags.app, help: 'Whose sessions to show (default: all)' },
    ...priceFlags,
    'redact-home': { help: 'Mask home folders and user names too in what is copied or saved' },
    timezone: formatFlags([]).timezone,
  },
  operands: 0,
  examples: ['clawparse browse', 'clawparse browse --app openclaw --kind cron --since 7d --sort cost'],
  async run(values) {
    const query = { ...queryOf(values), ...(await estimateOptionsOf(values, true)) };
    const options = { query, sort: choose('sort', values.sort ?? 'updated', SESSION_ORDERS) };
    if (!process.stdin.isTTY || !process.stdout.isTTY || process.env.TERM === 'dumb') {
      throw new CliError('browse needs a terminal. For a list that can be piped, use `clawparse sessions`.');
    }
    tuneForScan();
    await (
      await import('../../browse/browse.js')
    ).browse({ ...options, screen: screenOf(values), homes: await homesOf(values), onListed: tuneForSmallHeap });
    // A first read may still be running, and an adapter may hold handles that only it knows of.
    process.exit(EXIT.done);
  },
});
