// A made-up app that rewrites one JSON document for each session, and knows its working directory only from its index.
import fs from 'node:fs';
import path from 'node:path';

export const almanacFormat = {
  name: 'almanac',
  fields: { almanac: 'id', name: 'text', days: 'json', day: 'id', at: 'time', note: 'text', tokens: 'number' },
  entriesKey: 'days',
  recognizes: ({ almanac, day }) => almanac !== undefined || day !== undefined,
  create: (emit, state = {}, { readUsage, splitPrompt }) => ({
    write({ almanac, name, day: id, at, note: text, tokens }) {
      const timestamp = at && new Date(at).toISOString();
      if (almanac !== undefined && almanac !== state.almanac) emit({ type: 'session', sessionId: almanac, timestamp });
      if (name !== undefined) emit({ type: 'session_info', id: name, name });
      state.almanac = almanac ?? state.almanac;
      if (id === undefined) return;
      const usage = readUsage({ input: tokens });
      if (text === undefined)
        return emit({ type: 'usage', id, timestamp, usage, pricedCalls: 0, call: true, kind: 'omen' });
      emit({
        type: 'message',
        id,
        timestamp,
        role: 'assistant',
        model: 'moon',
        blocks: splitPrompt([{ type: 'text', text }]).words,
        usage,
      });
    },
    state: () => state,
  }),
};

export const almanacApp = {
  id: 'almanac',
  name: 'Almanac',
  icon: '🌙',
  folders: () => [],
  recognizes: (folder) => fs.existsSync(path.join(folder, 'north.json')),
  async list(root, listing) {
    for (const { name } of listing.readFolder(root)) {
      const id = name.split('.')[0];
      const file = path.join(root, name);
      if (name.endsWith('.scroll')) {
        listing.addProblem(file, 'it is rolled up');
        continue;
      }
      const head = await listing.readIndex(file, (found) => listing.readText(found, 64));
      listing.addDocument(file, { id, info: { cwd: `/fields/${id}`, channel: /"by": "(\w+)"/.exec(head)?.[1] } });
    }
  },
};
