// Replies that a format holds back for a later record, which never comes.
import fs from 'node:fs';
import path from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { ClaudeLog, CodexLog, text, toolUse } from '../../bench/native-logs.js';
import { tailEvents } from '../../src/index.js';
import { registerFormat } from '../../transforms/index.js';
import { jsonl } from '../support/entries.js';
import { tempFolder } from '../support/files.js';
import { collecting, drain, eventually } from '../support/live.js';

registerFormat({
  name: 'slow-diary',
  recognizes: (record) => typeof record.slow === 'string',
  create(emit, state = {}) {
    const give = () => {
      if (state.held) emit({ type: 'message', role: 'assistant', blocks: [text(state.held)] });
      state.held = undefined;
    };
    return {
      write: ({ slow }) => (give(), (state.held = slow)),
      release: (isAbandoned) => isAbandoned && give(),
      state: () => state,
    };
  },
});

const sdkReply = { id: 'm1', role: 'assistant', model: 'x', content: [text('Held')], usage: { input_tokens: 3 } };
const LOGS = {
  'Claude Code': new ClaudeLog('c').prompt('Go').reply('m1', [text('Held'), toolUse('a')], [1, 2]).lines,
  Codex: new CodexLog().prompt('Go').answer('Held').lines,
  'the SDK': [
    { type: 'system', subtype: 'init', session_id: 'k' },
    { type: 'assistant', session_id: 'k', uuid: 'u1', message: sdkReply },
  ],
  "a user's format": [{ slow: 'Held' }],
};

afterEach(() => vi.useRealTimers());

const waitAnHour = () => vi.setSystemTime(Date.now() + 3_600_000);
const repliesIn = (events) => events.filter(({ role }) => role === 'assistant').map(({ blocks }) => blocks[0].text);

async function logOf(lines) {
  const file = path.join(tempFolder({ 'log.jsonl': lines }), 'log.jsonl');
  const log = {
    file,
    async read(options = {}) {
      // Only a file that has been still for a tick has a stamp.
      await eventually(() => Date.now() - fs.statSync(file).ctimeMs > 40);
      const tail = tailEvents(file, { checkpoint: log.checkpoint, ...options });
      const events = await drain(tail);
      log.checkpoint = JSON.parse(JSON.stringify(tail.checkpoint()));
      return repliesIn(events);
    },
  };
  return log;
}

describe.each(Object.entries(LOGS))('of %s', (_name, lines) => {
  test.each(['start', 'end'])('come once when the log has been still, in a tail from its %s', async (from) => {
    const log = await logOf(lines);
    expect([await log.read({ from }), await log.read()]).toEqual([[], []]);
    waitAnHour();
    expect([await log.read(), await log.read()]).toEqual([['Held'], []]);
  });
});

test('they come from a checkpoint that does not say whether any are held', async () => {
  const log = await logOf(LOGS.Codex);
  await log.read();
  delete log.checkpoint.state.sources[0].isHolding;
  waitAnHour();
  expect([await log.read(), await log.read()]).toEqual([['Held'], []]);
});

test('they come to a tail that follows', async () => {
  const log = await logOf(LOGS.Codex);
  await log.read();
  const { items } = collecting((signal) => tailEvents(log.file, { follow: true, pollMs: 10, signal }));
  await eventually(() => items.some(({ role }) => role === 'user'));
  waitAnHour();
  await expect.poll(() => repliesIn(items)).toEqual(['Held']);
});

test('one with no id is not taken for the one before', async () => {
  const log = await logOf([{ slow: 'First' }]);
  await log.read();
  waitAnHour();
  expect(await log.read()).toEqual(['First']);
  vi.useRealTimers();
  fs.appendFileSync(log.file, jsonl([{ slow: 'Second' }]));
  await log.read();
  waitAnHour();
  expect(await log.read()).toEqual(['Second']);
});
