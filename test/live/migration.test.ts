import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { tailSessions } from '../../src/index.js';
import { call, entry, header, reply, result, USAGE, user } from '../support/entries.js';
import { ROOT } from '../support/files.js';
import { drain } from '../support/live.js';
import { stateFolder } from '../support/store.js';

const turn = [
  user(1, 'Water the beans'),
  reply(2, [call('c1')]),
  result(3, 'c1'),
  reply(4, 'Watered.', { usage: undefined, stopReason: 'stop' }),
  entry(5, 'compaction', { summary: 'Beans', usage: { ...USAGE, input: 77 } }),
];
const again = (mark) => turn.map((one) => ({ ...one, id: one.id + mark }));
const ENTRIES = [header(), ...turn, ...again('b'), ...again('c'), user(6, 'Thanks')];

// The release that wrote format 1 had read up to `e2b`, a repeated call whose result was still to come.
const sample = () => JSON.parse(fs.readFileSync(path.join(ROOT, 'fixtures/formats/tail-state-1-repeats.json'), 'utf8'));
const marksOf = (events) => events.map(({ id, type, duplicate }) => `${id ?? type}${duplicate ? '*' : ''}`).join(' ');

test('after a state of format 1, every kind of repeat is marked', async () => {
  const tail = tailSessions({ dirs: [stateFolder({ 's1.jsonl': ENTRIES })], checkpoint: sample() });
  expect(marksOf(await drain(tail))).toBe('e3b* e4b* e5b usage* e1c* e2c* e3c* e4c* e5c usage* e6');
});

test('so is a call that only the state remembers, since the file was trimmed', async () => {
  const dirs = [stateFolder({ 's1.jsonl': [header(), again('c')[1]] })];
  expect(marksOf(await drain(tailSessions({ dirs, checkpoint: sample() })))).toBe('e2c*');
});

test('and so they are where the state was saved again before the session changed', async () => {
  const checkpoint = JSON.parse(JSON.stringify(tailSessions({ checkpoint: sample() }).checkpoint()));
  const tail = tailSessions({ dirs: [stateFolder({ 's1.jsonl': ENTRIES })], checkpoint });
  expect(marksOf(await drain(tail))).toContain('e1c*');
});
