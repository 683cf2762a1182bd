// A made-up app that rewrites one JSON document for each session, and knows its working directory only from its index.
import fs from 'node:fs';
import path from 'node:path';

export const almanacFormat = {
  name: 'almanac',
  fields: { almanac: 'id', name: 'text', days: 'json', day: 'id', at: 'time', note: 'text', tokens: 'number' },
  entriesKey: 'days',
  recognizes: ({ almanac, day }) => almanac !== undefined || day !== undefined,
  create: (emit, state = {}, { readUsage }) => ({
    write({ almanac, name, day: id, at, note: text, tokens }) {
      const timestamp = at && new Date(at).toISOString();
      if (almanac !== undefined && almanac !== state.almanac) emit({ type: 'session', sessionId: almanac, timestamp });
      if (name !== undefined) emit({ type: 'session_info', id: name, name });
      state.almanac = almanac ?? state.almanac;
      if (id === undefined) return;
      const usage = readUsage({ input: tokens });
      emit({
        type: 'message',
        id,
        timestamp,
        role: 'assistant',
        model: 'moon',
        blocks: [{ type: 'text', text }],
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
  list(root, listing) {
    for (const { name } of listing.readFolder(root)) {
      const id = name.split('.')[0];
      listing.addDocument(path.join(root, name), { id, info: { cwd: `/fields/${id}` } });
    }
  },
};
