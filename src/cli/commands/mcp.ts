import { appsNamed } from '../../apps/registry.js';
import { listOf } from '../../apps/roots.js';
import type { ServerOptions } from '../../mcp/server.js';
import type { ToolName } from '../../mcp/tools.js';
import { defineCommand, EXIT, type Command } from '../command.js';
import { estimateFlags, estimateOptionsOf } from '../flags/estimate.js';
import { queryOf, storeFlags } from '../flags/store.js';
import { reportFlags } from '../output/reports.js';
import { warn } from '../output/streams.js';
import { stopSignal } from '../stop-signal.js';

/** Imported as the main script does, so that each stays one chunk of the bundle. */
const SERVED: Record<ToolName, () => Promise<{ command: Command }>> = {
  usage: () => import('./usage.js'),
  sessions: () => import('./sessions.js'),
  search: () => import('./search.js'),
  show: () => import('./show.js'),
  turns: () => import('./turns.js'),
  review: () => import('./review.js'),
  limits: () => import('./limits.js'),
};

const { format: _format, json: _json, ...outputFlags } = reportFlags;

export const command = defineCommand({
  usage: 'mcp [FLAGS]',
  about: `Serves these commands to an agent, as read-only MCP tools over stdio:\n${Object.keys(SERVED).join(', ')}.\nThe flags are the tools' defaults.`,
  flags: {
    ...storeFlags,
    app: { ...storeFlags.app, help: 'Whose sessions to read (default: all)' },
    ...estimateFlags,
    ...outputFlags,
    redact: { help: `${outputFlags.redact.help} (the default)` },
    'no-redact': { help: 'Let the agent see and search for secrets' },
  },
  operands: 0,
  examples: ['claude mcp add --scope user clawparse -- clawparse mcp', 'clawparse mcp --app openclaw --timezone UTC'],
  async run(values) {
    // A wrong default is refused now, to the person who can mend it.
    appsNamed(listOf(queryOf(values).app));
    await estimateOptionsOf(values, false);
    const redact = !values['no-redact'];
    const app = values.app ?? (values.dir ? undefined : ['all']);
    const appHelp = `Whose sessions to read (default: ${app?.join(', ') ?? 'all'})`;
    const commands = Object.entries(SERVED).map(async ([name, load]) => {
      const { about, flags } = (await load()).command;
      return [name, { about, flags: { ...flags, app: { ...storeFlags.app, help: appHelp } } }];
    });
    const { serve } = await import('../../mcp/server.js');
    const server = serve({
      script: process.argv[1]!,
      commands: Object.fromEntries(await Promise.all(commands)) as ServerOptions['commands'],
      // The tools' commands get the defaults of config.json from here alone.
      defaults: { ...values, 'no-config': true, app, redact, 'mask-first': redact },
    });
    stopSignal().addEventListener('abort', () => void server.close());
    if (process.stdin.isTTY) warn('Waiting for an MCP client on stdin. `clawparse mcp --help` shows how to add one.');
    return EXIT.done;
  },
});
