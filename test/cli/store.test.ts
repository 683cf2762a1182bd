import stringWidth from 'fast-string-width';
import { expect, test } from 'vitest';
import { clawparse } from '../support/cli.js';
import { call, conversation, entry, header, reply, result, user } from '../support/entries.js';
import { stateFolder } from '../support/store.js';

const store = () =>
  stateFolder({
    'aa1.jsonl': [header('aa1'), user(1, '温室の番茄 🌱 '.repeat(20)), reply(2, 'x'), reply(3, 'y'), reply(4, 'z')],
    'aa2.jsonl': [header('aa2', { cwd: '/jobs' }), user(8, '[cron:1 nightly] Go'), reply(86_409, 'x')],
    'b.jsonl': conversation('b', 20),
  });

test.each([
  [[], ['aa2', 'b', 'aa1']],
  [
    ['--sort', 'cost', '--limit', '2'],
    ['aa1', 'b'],
  ],
  [['--kind', 'cron'], ['aa2']],
  [
    ['--project', '/home/ada'],
    ['b', 'aa1'],
  ],
  [['--since', '2026-03-02'], ['aa2']],
  [['--since', '2026-03-01', '--timezone', 'America/New_York'], ['aa2']],
  [['--until', '2026-02-28'], []],
])('sessions %j', (flags, ids) => {
  const { sessions } = clawparse(['sessions', '--json', '--dir', store(), ...flags]).json();
  expect(sessions.map(({ id }) => id)).toEqual(ids);
});

test.each([40, 80, 160])('the table fits %i columns, wide characters included', (columns) => {
  const { stdout } = clawparse(['sessions', '--dir', store()], { env: { COLUMNS: `${columns}` } });
  expect(stdout).toContain('温室');
  expect(Math.max(...stdout.split('\n').map((line) => stringWidth(line)))).toBeLessThanOrEqual(columns);
});

test('an ambiguous prefix lists the candidates, and no match exits with 1', () => {
  const ambiguous = clawparse(['show', 'aa', '--dir', store()]);
  expect([ambiguous.status, ambiguous.stderr.match(/aa\d/g)]).toEqual([2, ['aa2', 'aa1']]);
  expect(clawparse(['show', 'zz', '--dir', store()]).status).toBe(1);
});

test('show has the whole story of the active branch, and folds long output unless --full', () => {
  const output = Array.from({ length: 40 }, (_, n) => `row ${n}`).join('\n');
  const entries = [
    header(),
    user(1, 'Fix it'),
    entry(2, 'model_change', { modelId: 'other' }),
    reply(3, [{ type: 'thinking', thinking: 'Pondering' }, call('c', 'edit', { path: 'a.txt' }), call('d', 'read')]),
    result(4, 'c', output, { details: { diff: '-old\n+new' } }),
    entry(5, 'compaction'),
    entry(6, 'reset'),
    user(7, 'Abandoned'),
    { ...user(8, 'Kept'), parentId: 'e6' },
  ];
  const show = (...flags) =>
    clawparse(['show', 'latest', '--dir', stateFolder({ 's1.jsonl': entries }), ...flags]).stdout;
  expect(show()).toMatch(
    /Fix it[^]*model: other[^]*Pondering[^]*edit a.txt[^]*row 0[^]*\+new[^]*compacted[^]*reset[^]*Kept/,
  );
  expect(show()).toContain('no result');
  expect(show()).not.toMatch(/row 39|Abandoned/);
  expect(show('--full', '--all')).toMatch(/row 39[^]*Abandoned/);
});
