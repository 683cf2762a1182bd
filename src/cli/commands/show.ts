import { sessionFilter } from '../../store/filters.js';
import { readSession } from '../../store/sessions/read-session.js';
import { CliError, defineCommand, EXIT } from '../command.js';
import { eventFlags, openEventOutput } from '../event-output.js';
import { pickSession } from '../pick-session.js';
import { queryOf, readStore, storeFlags } from '../store-flags.js';

export const command = defineCommand({
  usage: 'show ID [FLAGS]',
  about: "Shows one conversation. ID is a session's id or the start of it, a session key,\nor `latest`.",
  flags: { all: { help: 'Include abandoned branches' }, ...eventFlags, ...storeFlags },
  operands: 1,
  examples: [
    'clawparse show latest',
    'clawparse show 3f9a --full | less -R',
    'clawparse show agent:main:main --json',
    'clawparse show latest --redact --format html > session.html',
  ],
  async run(values, [id]) {
    if (id === undefined)
      throw new CliError('Which session? Try `clawparse show latest`, or an id from `clawparse sessions`.');
    const query = queryOf(values);
    const output = await openEventOutput(values, 'text');
    const passes = sessionFilter(query);
    const sessions = (await readStore(query)).sessions.filter(({ session }) => passes(session));
    const stored = await pickSession(sessions, id, values);
    for await (const batch of readSession(stored, values.all ? 'all' : 'branch', { imageData: output.imageData })) {
      await output.write(batch);
    }
    await output.finish();
    return EXIT.done;
  },
});
