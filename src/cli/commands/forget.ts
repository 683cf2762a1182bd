import { plural } from '../../render/figures.js';
import { forgetDeleted } from '../../reports/forget.js';
import { resolveAlsoDeleted, resolveNames } from '../../store/select.js';
import { defineCommand, EXIT } from '../command.js';
import { queryOf, readQuietly, storeFlags, warnOfProblems } from '../flags/store.js';
import { print, printJson } from '../output/streams.js';

const { 'no-cache': _, ...filterFlags } = storeFlags;

export const command = defineCommand({
  usage: 'forget [FLAGS]',
  about:
    'Stops reports from saying that deleted logs are missing. Give any --dir of the\nreport that said so, and filters to forget less. It changes no log or archive.',
  flags: {
    ...filterFlags,
    app: { ...filterFlags.app, help: 'Whose deleted logs to forget (default: all)' },
    json: { help: 'Print JSON' },
  },
  operands: 0,
  examples: ['clawparse forget --kind cron', 'clawparse forget --app codex --until 2026-01-31'],
  async run(values) {
    const query = queryOf(values);
    const snapshot = await readQuietly({ ...query, app: query.app ?? 'all' });
    warnOfProblems(snapshot.problems, false);
    const forgotten = await forgetDeleted(snapshot, resolveAlsoDeleted(snapshot, query, resolveNames));
    const { sessions, calls } = forgotten;
    if (values.json) await printJson(forgotten);
    else if (sessions > 0) await print(`Forgot ${plural(calls, 'call')} of ${plural(sessions, 'deleted session')}.\n`);
    else await print('Nothing to forget. Give the same --dir and --profile as the report that had the note.\n');
    return EXIT.done;
  },
});
