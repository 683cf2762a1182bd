import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { checkReport } from '../../src/index.js';
import { Store } from '../../src/store/store.js';
import { carriesTokens } from '../../transforms/rules/token-counts.js';
import { clawparse } from '../support/cli.js';
import { at, call, conversation, jsonl, reply, result, user } from '../support/entries.js';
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

describe('records that are not understood', () => {
  const spent = { type: 'side_call', timestamp: at(9), meta: [{ usage: { inputTokens: 7 } }] };
  const log = [{ type: 'banner' }, ...conversation(), spent, { type: 'side_call' }, { note: 'hi' }];

  test('are listed with their counts, and fail nothing', () => {
    const folder = tempFolder({ 'a.jsonl': log, 'b.jsonl': [...conversation('s2'), spent] });
    const run = clawparse(['check', '--dir', folder, '--json', '--strict']);
    expect(run.status).toBe(0);
    expect(run.json()).toMatchObject({
      findings: [],
      unknownRecords: [
        { type: 'side_call', count: 3, withTokens: 2 },
        { type: 'banner', count: 1, withTokens: 0, file: path.join(folder, 'a.jsonl') },
        { type: '(no type)', count: 1 },
      ],
    });
  });

  test("name their writer's version, in a file that is named too", () => {
    const line = (type, payload) => ({ timestamp: at(1), type, payload });
    const input = jsonl([
      line('session_meta', { id: 't', cli_version: '9.1.0' }),
      line('event_msg', spent),
      { type: 'x\u001b[2J' },
    ]);
    const { stdout } = clawparse(['check', '-'], { input });
    expect(stdout).toContain('side_call: 1 record, 1 with token counts, written by version 9.1.0');
    expect(stdout).toContain('2 record types not understood');
    expect(stdout).not.toContain('\u001b');
  });

  test('are a gap in every report of spend, if they carry token counts', () => {
    const folder = tempFolder({ 'a.jsonl': log, 'b.jsonl': [...conversation('s2'), { type: 'banner' }] });
    for (const command of [['usage'], ['sessions'], ['turns'], ['explain', 's1']]) {
      expect(clawparse([...command, '--dir', folder, '--json']).json().gaps).toEqual([
        { code: 'unknown-records', sessionId: 's1', message: expect.stringMatching(/^1 record .*: side_call/) },
      ]);
    }
  });

  test('are one gap as a watched log grows', async () => {
    const folder = tempFolder({ 'a.jsonl': conversation() });
    const file = path.join(folder, 'a.jsonl');
    const store = new Store({ dirs: [folder], cacheDir: false });
    expect((await store.update()).gaps).toEqual([]);
    for (const count of [1, 2]) {
      fs.appendFileSync(file, jsonl([spent]));
      const { gaps, revised } = await store.update(new Set([file]));
      expect(revised).toHaveLength(1);
      expect(gaps).toMatchObject([{ message: expect.stringContaining(`${count} record`) }]);
    }
  });

  test('count in a log that has only bookkeeping beside them', async () => {
    const lines = [{ type: 'queue-operation', operation: 'enqueue', sessionId: 's' }, spent];
    const options = { dirs: [tempFolder({ 'projects/-garden/s.jsonl': lines })], app: 'claude-code', cacheDir: false };
    expect(await checkReport(options)).toMatchObject({
      unknownRecords: [{ type: 'side_call', withTokens: 1 }],
      gaps: [{ code: 'unknown-records' }],
      errors: 0,
    });
  });

  test('take bounded room, however many types a log has', async () => {
    const flood = Array.from({ length: 300 }, (_, n) => ({ type: `t${n}`, output_tokens: n === 299 ? 1 : 0 }));
    const folder = tempFolder({ 'a.jsonl': [...conversation(), ...flood] });
    const { unknownRecords } = await checkReport({ dirs: [folder], cacheDir: false });
    expect(unknownRecords).toHaveLength(51);
    expect(unknownRecords[0]).toMatchObject({ type: '(other types)', count: 250, withTokens: 1 });
  });

  test.each([
    [{ a: [{ b: { cache_read_input_tokens: 3 } }] }, true],
    [{ usageMetadata: { candidatesTokenCount: '12' } }, true],
    [{ usage: { 'some-model': { output: 1 } } }, true],
    [{ tokens: { cache: { read: 4 } } }, true],
    [{ body: '{"usage":{"prompt_tokens":9}}' }, true],
    [{ attributes: { 'gen_ai.usage.input_tokens': 9 } }, true],
    [{ tokensUsed: 5 }, true],
    [{ usage: { input_tokens: 0, output_tokens: null } }, false],
    [{ max_output_tokens: 4096, tokensBefore: 9, token_budget: 5, token: '123' }, false],
    [{ input: 3, output: 4, text: 'input_tokens: 5' }, false],
    [{ memoryUsage: { total: 9 } }, false],
  ])('%j carries token counts: %s', (record, carries) => {
    expect(carriesTokens(record)).toBe(carries);
  });
});
