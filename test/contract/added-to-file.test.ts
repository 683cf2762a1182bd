// A plugin whose program keeps some of a session beside its log.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { registerApp, registerFormat, usageReport } from '../../src/index.js';
import { tempFolder } from '../support/files.js';

const billOf = (log) => fs.readFileSync(`${log}.bill`, 'utf8');

registerFormat({
  name: 'till',
  recognizes: ({ till }) => till !== undefined,
  create: (emit, _state, { readUsage }) => ({
    write({ till, output }) {
      if (till === 'open') return emit({ type: 'session', sessionId: 'one' });
      emit({ type: 'usage', call: true, pricedCalls: 0, usage: readUsage({ output }) });
      emit({ type: 'custom', customType: 'partial-usage', data: { calls: 1 } });
    },
  }),
});

registerApp({
  id: 'till',
  name: 'Till',
  icon: '🧾',
  folders: () => [],
  recognizes: () => false,
  list(root, listing) {
    const log = path.join(root, 'log');
    listing.addFile(log, { id: 'one', readBy: { kind: 'billed', stamp: billOf(log) } });
  },
  sources: [
    {
      kind: 'billed',
      async *read(source, { databases }, readFile) {
        yield* readFile(source.path, { databases });
        yield { input: `{"till":"bill","output":${billOf(source.path)}}\n` };
      },
    },
  ],
});

test("a reader adds to a file's lines, and a format says that its calls lack tokens", async () => {
  const dir = tempFolder({ log: [{ till: 'open' }] });
  const query = { app: 'till', dirs: [dir], cacheDir: tempFolder() };
  // A file has no stamp at first.
  await setTimeout(30);
  for (const output of [5, 8]) {
    fs.writeFileSync(path.join(dir, 'log.bill'), String(output));
    expect(await usageReport(query)).toMatchObject({
      totals: { calls: 1, output },
      gaps: [{ code: 'partial-usage', sessionId: 'one' }],
    });
  }
});
