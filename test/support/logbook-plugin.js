// A made-up app with a made-up format. Its texts are stored backwards, as no built-in reader would expect.
import fs from 'node:fs';
import path from 'node:path';

export const backwards = (text) => Array.from(text).toReversed().join('');

const blocksOf = (said) => (said === undefined ? [] : [{ type: 'text', text: backwards(said) }]);

export const logbookFormat = {
  name: 'logbook',
  recognizes: (record) => typeof record.log === 'string',
  create(emit, state = { entries: 0 }, { report }) {
    return {
      write({ log, at: timestamp, voyage, said, tokens, order, failed }) {
        const place = { id: `n${state.entries++}`, timestamp, blocks: blocksOf(said) };
        if (log === 'open') return emit({ type: 'session', sessionId: voyage, timestamp, cwd: '/ship' });
        if (log === 'captain') return emit({ type: 'message', role: 'user', ...place });
        if (log === 'done') return emit({ type: 'tool_result', toolUseId: order, isError: failed === true, ...place });
        if (log !== 'mate') return report('invalid-entry', `No one is called ${log}.`);
        if (order) place.blocks.push({ type: 'tool_use', id: order, name: order, input: {} });
        const usage = { input: tokens, output: 0, cacheRead: 0, cacheWrite: 0, totalTokens: tokens, cost: 0.5 };
        emit({ type: 'message', role: 'assistant', model: 'sextant', usage, ...place });
      },
      state: () => state,
    };
  },
};

export const logbookApp = {
  id: 'logbook',
  name: 'Logbook',
  icon: '⚓',
  folders: () => [path.join(process.env.HOME, '.logbook')],
  recognizes: (folder) => fs.existsSync(path.join(folder, 'names.json')),
  async list(root, listing) {
    const names = await listing.readIndex(path.join(root, 'names.json'), (file) =>
      JSON.parse(fs.readFileSync(file, 'utf8')),
    );
    for (const { name } of listing.readFolder(root)) {
      const id = path.basename(name, '.voyage');
      if (id !== name) listing.addFile(path.join(root, name), { id, info: { title: names?.[id] } });
    }
  },
};

export default function register({ registerApp, registerFormat }) {
  registerApp(logbookApp);
  registerFormat(logbookFormat);
}
