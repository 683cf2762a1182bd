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
    'Stops reports from saying that deleted logs are missing. Give the same --app,\n--dir and filters as the report that said so. It changes no log and no archive.',
  flags: { ...filterFlags, json: { help: 'Print JSON' } },
  operands: 0,
  examples: ['clawparse forget --kind cron', 'clawparse forget --app all --until 2026-01-31'],
  async run(values) {
    const query = queryOf(values);
    const snapshot = await readQuietly(query);
    warnOfProblems(snapshot.problems, false);
    const forgotten = await forgetDeleted(snapshot, resolveAlsoDeleted(snapshot, query, resolveNames));
    const { sessions, calls } = forgotten;
    if (values.json) await printJson(forgotten);
    else if (sessions > 0) await print(`Forgot ${plural(calls, 'call')} of ${plural(sessions, 'deleted session')}.\n`);
    else await print('Nothing to forget. Give the same --app, --dir and filters as the report that had the note.\n');
    return EXIT.done;
  },
});
