// A user's format that declares its fields is scanned as the built-in ones are.
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { readEvents, registerFormat } from '../../src/index.js';
import { clawparse } from '../support/cli.js';
import { at, jsonl } from '../support/entries.js';
import { ROOT, tempFolder } from '../support/files.js';
import { drain } from '../support/live.js';
import register from '../support/meter-plugin.js';
import registerParrot from '../support/parrot-plugin.js';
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

test('a lazy format gives the same events from scanned lines, and its tables are right', async () => {
  const said = `Polly "é" wants a NUT${'.'.repeat(700_000)}`;
  const log = jsonl([
    { parrot: 'open', at: at(0) },
    { parrot: 'a', at: at(1), said, asked: '{"command":"ls"}', used: { input: 3, output: -1, cost: 0.5 } },
    { parrot: 'b', at: at(2), said: `A nut\n${said}`, used: { input: 4, cost: 0 } },
    { parrot: 'c', at: at(3), said },
  ]);
  registerParrot({ registerFormat });
  const parsed = await drain(readEvents(Readable.from([log])));
  expect(parsed).toMatchObject([
    { type: 'session', timestamp: at(0) },
    { id: 'a', timestamp: at(1), details: { command: 'ls', found: [true, true, false, false] } },
    { id: 'b', details: { found: [false, false, true, true], used: { input: 4, cost: 0 } } },
    { id: 'c', blocks: [{ text: said }] },
    { type: 'summary', usage: { calls: 2, totalTokens: 7, cost: 0.5, unpricedCalls: 1 } },
  ]);
  const plugin = ['--plugin', path.join(ROOT, 'test/support/parrot-plugin.js')];
  expect(clawparse(plugin, { input: log }).events()).toEqual(JSON.parse(JSON.stringify(parsed)));
  const flags = [...plugin, '--json', '--since', '2000-01-01', '--dir', tempFolder({ 'perch.jsonl': log })];
  expect(clawparse(['activity', ...flags]).json().sessions[0].actions).toMatchObject([{ text: 'ls' }]);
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
