import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { clawparse } from '../support/cli.js';
import { call, conversation, jsonl, reply, result, user } from '../support/entries.js';
import { tempFolder } from '../support/files.js';

const BROKEN = `${jsonl([user(5, 'hi')])}{"type":"mess\n${jsonl([reply(6, [call('c1')]), result(7, 'c9', '.'.repeat(5e6))])}`;
const places = ({ findings }) => findings.map(({ line, code }) => `${line} ${code}`);

test('lists each kind of fault with its file, line and meaning, and changes nothing', () => {
  const folder = tempFolder({ 'bad.jsonl': BROKEN, 'good.jsonl': conversation() });
  const run = clawparse(['check', '--dir', folder, '--json']);
  expect(places(run.json())).toEqual([
    '1 missing-header',
    '1 missing-parent',
    '2 invalid-json',
    '3 unanswered-call',
    '4 oversized-line',
    '4 orphan-result',
  ]);
  const file = path.join(folder, 'bad.jsonl');
  expect(run.json().findings[2]).toMatchObject({ file, sessionId: 'bad', meaning: expect.stringContaining('cut off') });
  expect(run.json()).toMatchObject({ checked: 2, errors: 4, warnings: 2, complete: false });
  expect(run.status).toBe(1);
  expect(fs.readFileSync(file, 'utf8') === BROKEN).toBe(true);
  expect(clawparse(['check', 's1', '--dir', folder])).toMatchObject({
    status: 0,
    stdout: 'Checked 1 transcript: nothing is wrong.\n',
  });
});

test('a warning fails only under --strict', () => {
  const input = jsonl(conversation().slice(0, 3));
  expect(clawparse(['check', '-'], { input })).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('unanswered-call'),
  });
  expect(clawparse(['check', '-', '--strict'], { input }).status).toBe(1);
});

test('gives each finding of a joined file to its own session', () => {
  const folder = tempFolder({ 'a.jsonl': [...conversation('one').slice(0, 3), ...conversation('two').slice(0, 3)] });
  expect(clawparse(['check', 'two', '--dir', folder, '--json']).json().findings).toMatchObject([
    { sessionId: 'two', line: 6 },
  ]);
});

test('names what cannot be read at all, and folds a flood', () => {
  const folder = tempFolder({ 'a.jsonl': 'x,y\n1,2\n', 'b.jsonl': jsonl(conversation()) + 'junk\n'.repeat(500) });
  const { stdout } = clawparse(['check', '--dir', folder]);
  expect(stdout).toContain('it seems to be CSV');
  expect(stdout).toContain('… 490 more invalid-json (--full)');
  expect(clawparse(['check', path.join(folder, 'gone.jsonl')])).toMatchObject({
    status: 2,
    stdout: expect.stringContaining('no such file'),
  });
});
