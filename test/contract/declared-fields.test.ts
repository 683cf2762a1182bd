// A user's format that declares its fields is scanned as the built-in ones are.
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { readEvents, registerFormat } from '../../src/index.js';
import { clawparse } from '../support/cli.js';
import { at, jsonl } from '../support/entries.js';
import { ROOT, tempFolder } from '../support/files.js';
import register from '../support/meter-plugin.js';
import { spyOnWorkers } from '../support/workers.js';

const PLUGIN = path.join(ROOT, 'test/support/meter-plugin.js');

const READINGS = [
  { meter: 'open', at: at(0), unread: 'x' },
  { meter: 'read', at: at(1), used: { units: '7' }, notes: [{ said: 'café\n' }, { said: 3 }] },
  { meter: 'read', at: Date.parse(at(2)), used: 'none', notes: { said: 'alone' } },
];

const EVENTS = [
  { type: 'session', timestamp: at(0) },
  { timestamp: at(1), usage: { input: 7 }, blocks: [{ text: 'café\n' }, { text: '' }] },
  { timestamp: at(2), usage: { input: 0 }, blocks: [{ text: 'alone' }] },
  { type: 'summary', usage: { input: 7 } },
];

test('its records have the declared fields, whether a line is scanned or parsed', async () => {
  register({ registerFormat, registerApp() {} });
  const parsed = [];
  for await (const event of readEvents(Readable.from([jsonl(READINGS)]))) parsed.push(event);
  expect(parsed).toMatchObject(EVENTS);
  expect(clawparse(['--plugin', PLUGIN], { input: jsonl(READINGS) }).events()).toEqual(parsed);
});

test('a mistake in the declaration names the field', () => {
  const format = { name: 'odd', fields: { used: { units: 'integer' } }, recognizes: () => false, create: () => ({}) };
  expect(() => registerFormat(format)).toThrow('fields.used.units must be word, text');
});

test.skipIf(availableParallelism() < 2)('worker threads load the plugin, and take a share', () => {
  const log = [READINGS[0], { ...READINGS[1], unread: 'x'.repeat(1e6) }];
  const files = Array.from({ length: 60 }, (_, day) => [
    `.meter/${day}.jsonl`,
    log.map((line, minute) => ({ ...line, at: at(day * 100 + minute) })),
  ]);
  const folder = path.join(tempFolder(Object.fromEntries(files)), '.meter');
  const run = clawparse(['usage', '--json', '--plugin', PLUGIN, '--dir', folder], { nodeArgs: spyOnWorkers() });
  expect(run.stderr).toBe('shared\n');
  expect(run.json()).toMatchObject({ complete: true, totals: { calls: 60, input: 420 } });
});
