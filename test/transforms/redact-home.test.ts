import path from 'node:path';
import { expect, test } from 'vitest';
import { redact } from '../../transforms/index.js';
import { HomeFinder } from '../../transforms/redact/homes.js';
import { Redactor } from '../../transforms/redact/redactor.js';
import { clawparse } from '../support/cli.js';
import { call, header, jsonl, reply, result, user } from '../support/entries.js';
import { tempFolder } from '../support/files.js';
import { parse, through } from '../support/streams.js';

const masked = (text, cwd, homes) => new Redactor(new HomeFinder(homes)).redact({ text, cwd }).text;

test.each([
  ['cd /home/ottilie/app', 'cd ~/app'],
  ['In /Users/ottilie.', 'In ~.'],
  ['C:\\Users\\ottilie\\app', '~\\app'],
  ['"c:\\\\users\\\\Ottilie Marsh\\\\app"', '"~\\\\app"'],
  ['C:/Users/ottilie/app /mnt/c/Users/ottilie/app /c/Users/ottilie', '~/app ~/app ~'],
  ['"a\\n\\/home\\/ottilie\\/app"', '"a\\n~\\/app"'],
  ['\x1b[34m/home/zoë/app', '\x1b[34m~/app'],
  ['file:///home/bo/app ?at=%2Fhome%2Fbo%2Fapp', 'file://~/app ?at=~%2Fapp'],
  ['/root/.ssh /var/root /var/home/bo', '~/.ssh ~ ~'],
  [
    'projects/-home-bo-app projects/-root-app sessions/--Users-bo-app-- C--Users-bo-app',
    'projects/~-app projects/~-app sessions/~-app-- ~-app',
  ],
  ['/home/o.marsh/.claude/projects/-home-o-marsh-app', '~/.claude/projects/~-app'],
  ['Ottilie ran /home/ottilie/x on ottilie-laptop', '[USER] ran ~/x on [USER]-laptop'],
  ['/home/bo/a /backup/home/bo/a', '~/a /backup/home/[USER]/a'],
  ['GET /home/about, all about it', 'GET ~, all about it'],
])('%j', (text, expected) => expect(masked(text)).toBe(expected));

test.each([
  'src/home/index.ts https://example.com/home/news /users/42 /Users/Shared/x /home/index.html',
  '<root></root> /rooted /root.txt --home-dir take-home-pay',
  'the root cause: npm run dev >/dev/null on the dev branch, as a developer',
  'bin\ndev\netc\nroot\n',
  'npm install node@22.1',
])('%j stays, for a user with a common name', (text) => {
  for (const cwd of ['/root', '/home/dev', '/home/node']) expect(masked(text, cwd)).toBe(text);
});

test.each([
  'dev\n',
  'dev@box:~$',
  'USER=dev',
  'uid=1000(dev) gid=1000(dev)',
  '-rw-r--r-- 1 dev dev 12 a',
  'chown -R dev:dev .',
  'cd ~dev',
])('a common name is masked where it is an account: %j', (text) =>
  expect(masked(text, '/home/dev/app')).toBe(text.replaceAll('dev', '[USER]')),
);

test('a home in an unusual place can be given', () => {
  const homes = { folders: ['/srv/people/om/', '/'], users: ['ottilie'] };
  expect(masked('/srv/people/om/a /srv/people/omar /etc ottilie', undefined, homes)).toBe(
    '~/a /srv/people/omar /etc [USER]',
  );
});

test("the stage masks homes only when asked, remembers names, and leaves an event's own words", async () => {
  const events = await parse(jsonl([header('s', { cwd: '/home/message/app' }), user(1, 'I am message')]));
  expect(await through(events, redact())).toEqual(events);
  const stage = redact({ home: true });
  const [first, second] = await through(events, stage);
  expect([first.cwd, second.type, second.blocks[0].text, stage.masked]).toEqual(['~/app', 'message', 'I am [USER]', 0]);
});

test.each([
  'show s1',
  'show s1 --format html',
  'show s1 --turn 1 --json',
  'sessions --json',
  'usage --by session',
  'usage --format html',
  'search notes',
  'search tili --json',
  'turns',
  'activity',
  'tools --errors',
  'explain s1 --format html',
  'review --format html',
  'check',
])('--redact-home holds in all of %s', (command) => {
  const file = 'C:\\Users\\ottilie\\app\\notes.md';
  const home = tempFolder({
    'logs/a.jsonl': [
      header('s1', { cwd: 'C:\\Users\\ottilie\\app' }),
      user(1, 'Tidy the notes of ottilie'),
      reply(2, [call('a', 'write', { path: file }), call('b')]),
      result(3, 'a', JSON.stringify({ file }), { isError: true }),
    ],
  });
  const args = [
    ...command.split(' '),
    '--dir',
    path.join(home, 'logs'),
    '--since',
    '2026-02-28',
    '--until',
    '2026-03-02',
  ];
  const { stdout } = clawparse([...args, '--redact-home'], { env: { HOME: home } });
  expect(stdout).toMatch(/~[\\/]|\[USER\]/);
  expect(stdout).not.toContain('ottilie');
  expect(stdout).not.toContain(home);
});
