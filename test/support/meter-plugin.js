// A plugin whose format declares its fields.
import { basename, join } from 'node:path';

export default function register({ registerApp, registerFormat }) {
  registerFormat({
    name: 'meter',
    fields: { meter: 'word', at: 'time', used: { units: 'number' }, notes: [{ said: 'text' }] },
    recognizes: ({ meter }) => meter !== undefined,
    create: (emit) => ({
      write({ meter, at, used, notes = [], ...undeclared }) {
        if (Object.keys(undeclared).length > 0) throw new Error('It was given a field that it did not declare.');
        const timestamp = new Date(at).toISOString();
        if (meter === 'open') return emit({ type: 'session', sessionId: timestamp, timestamp });
        const input = used?.units ?? 0;
        const usage = { input, output: 0, cacheRead: 0, cacheWrite: 0, totalTokens: input, cost: 1 };
        const blocks = notes.map(({ said = '' }) => ({ type: 'text', text: said }));
        emit({ type: 'message', role: 'assistant', timestamp, blocks, usage });
      },
    }),
  });
  registerApp({
    id: 'meter',
    name: 'Meter',
    icon: '⚡',
    folders: () => [],
    recognizes: (path) => basename(path) === '.meter',
    list(root, listing) {
      for (const { name } of listing.readFolder(root)) listing.addFile(join(root, name), { id: name });
    },
  });
}
