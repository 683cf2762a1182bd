import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shortenPaths } from '../../src/render/text/paths.js';
import { widthOf } from '../../src/render/text/terminal-text.js';
import { shortenId } from '../../src/store/sessions/short-id.js';
import { clawparse } from '../support/cli.js';
import { call, header, reply, result, user } from '../support/entries.js';
import { tempFolder } from '../support/files.js';

const DEEP = 'customers/northern-region/platform/services/payments/packages/backend-application';

test('a path keeps its end, and the place where it differs from one that ends alike', () => {
  const paths = [`/work/acme/${DEEP}/api`, `/work/bolt/${DEEP}/api`, `/work/acme/${DEEP}/web`, '/short'];
  expect([...shortenPaths(paths, 24).values()]).toEqual([
    '/work/acme…ication/api',
    '/work/bolt…ication/api',
    '…backend-application/web',
    '/short',
  ]);
});

test('shortened paths fit, and two never look the same', () => {
  const path = fc
    .array(fc.constantFrom('/a', '/b', '/温室', `/${DEEP}`, '-copy'), { minLength: 1, maxLength: 6 })
    .map((names) => names.join(''));
  const property = fc.property(path, path, fc.integer({ min: 12, max: 60 }), (a, b, width) => {
    const short = [...shortenPaths([a, b], width).values()];
    expect(new Set(short).size).toBe(a === b ? 1 : 2);
    expect(Math.max(...short.map(widthOf))).toBeLessThanOrEqual(width);
  });
  fc.assert(property, { seed: 26, numRuns: 2000 });
});

test.each(['usage --by project', 'review', 'activity', 'tools --errors', 'show api'])(
  '%s keeps the end of a path',
  (command) => {
    const session = (name, n) => [
      header(name, { cwd: `/work/${DEEP}/${name}` }),
      user(n, 'Go'),
      reply(n + 1, [call(name, 'write', { path: `/work/${DEEP}/${DEEP}/${name}` })]),
      result(n + 2, name, 'No room', { isError: true }),
    ];
    const dir = tempFolder({ 'a.jsonl': session('api', 1), 'b.jsonl': session('web', 11) });
    const period = ['--since', '2026-02-28', '--until', '2026-03-02'];
    const { stdout } = clawparse([...command.split(' '), '--dir', dir, ...period], { env: { COLUMNS: '80' } });
    expect(stdout).toMatch(/…\S+-application\/api\b/);
  },
);

test.each(['usage --by session', 'search the', 'tools --errors', 'sessions', 'turns'])(
  '%s shows mixed apps at 80 columns',
  (command) => {
    const args = [...command.split(' '), '--dir', 'fixtures/home', '--since', '2026-03-01', '--app'];
    expect(clawparse([...args, 'all'], { env: { COLUMNS: '80' } }).stdout).toContain('🐾');
    expect(clawparse([...args, 'openclaw']).stdout).not.toContain('🐾');
  },
);

test('with no store to compare with, only a random id is cut', () => {
  const timed = ['019ce90d-7820-7000-8000-000000000000', 'ses_d401b6aa0ffe'];
  expect(timed.map(shortenId)).toEqual(timed);
  expect(shortenId('3f9a61c2-5d08-4b7e-9c41-d27e80b5a6f3@2')).toBe('3f9a61c2@2');
});
