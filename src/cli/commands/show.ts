import { readSession } from '../../store/conversation.js';
import { sessionFilter } from '../../store/filters.js';
import type { StoredSession } from '../../store/sessions.js';
import { CliError, defineCommand, EXIT } from '../command.js';
import { eventFlags, openEventOutput } from '../event-output.js';
import { screenOf } from '../format.js';
import { pickSession } from '../pick-session.js';
import { openRedaction } from '../redaction.js';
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
    // A prefix that is ambiguous has its candidates listed, with their titles.
    const { mask } = await openRedaction(values);
    const listed: StoredSession[] = sessions.map((one) => ({
      ...one,
      session: { ...one.session, title: mask(one.session.title) },
    }));
    const stored = sessions[listed.indexOf(pickSession(listed, id, screenOf(values)))]!;
    for await (const batch of readSession(stored, values.all ? 'all' : 'branch', { imageData: output.imageData })) {
      await output.write(batch);
    }
    await output.finish();
    return EXIT.done;
  },
});
