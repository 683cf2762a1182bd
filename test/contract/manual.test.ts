// The examples of the manual, run on the built package as a project would install it.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { clawparse, cleanEnv } from '../support/cli.js';
import { ROOT, tempFolder } from '../support/files.js';

const read = (name) => fs.readFileSync(path.join(ROOT, name), 'utf8');
const blocksIn = (page, language) =>
  [...read(page).matchAll(new RegExp(`\`\`\`${language}\\n([^]*?)\`\`\``, 'g'))].map(([, code]) => code);

// The example of docs/runtime.md needs a server, and is run by the runtime's tests.
const PAGES = ['README.md', ...fs.readdirSync(path.join(ROOT, 'docs')).map((name) => `docs/${name}`)].filter((name) =>
  name.endsWith('.md'),
);
const PROGRAMS = PAGES.filter((page) => page !== 'docs/runtime.md').flatMap((page) =>
  blocksIn(page, 'ts').map((code, n) => [page, n + 1, code]),
);

test.each(PROGRAMS)('%s, example %i, compiles strictly and prints what its comments say', (_page, _n, code) => {
  const session = read('fixtures/session.jsonl');
  const cwd = tempFolder({ 'example.mts': code, 'session.jsonl': session, 'node_modules/.keep': '' });
  fs.symlinkSync(ROOT, path.join(cwd, 'node_modules/clawparse'), 'junction');
  fs.symlinkSync(path.join(ROOT, 'node_modules/@types'), path.join(cwd, 'node_modules/@types'), 'junction');
  const node = (...args) =>
    spawnSync(process.execPath, args, { cwd, env: cleanEnv({ OPENCLAW_STATE_DIR: cwd }), encoding: 'utf8' });
  const tsc = path.join(
    ROOT,
    'node_modules/typescript',
    JSON.parse(read('node_modules/typescript/package.json')).bin.tsc,
  );
  expect(node(tsc, 'example.mts', '--strict', '--module', 'nodenext', '--types', 'node').stdout).toBe('');
  expect(node('example.mjs')).toMatchObject({ stderr: '', stdout: `${code.match(/(?<=^\/\/ ).*/gm).join('\n')}\n` });
});

test("the README's first output is real", () => {
  const [command, ...output] = blocksIn('README.md', 'console')[0].split('\n');
  const { stdout } = clawparse([...command.split(' ').slice(2), '--format', 'text'], { env: { COLUMNS: '100' } });
  expect(stdout.trimEnd()).toBe(output.join('\n').trimEnd());
});

test('every link in the manual leads somewhere', () => {
  const anchorsOf = (page) =>
    read(page)
      .match(/(?<=^#+ ).*/gm)
      .map((heading) =>
        heading
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
  const broken = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]+))?\)/g)]
      .filter(([, file, anchor]) => {
        const target = file === '' ? page : path.join(path.dirname(page), file);
        return !fs.existsSync(path.join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map(([link]) => `${page} ${link}`),
  );
  expect(broken).toEqual([]);
});

test('the flag reference is up to date (`npm run docs:flags` rewrites it)', () => {
  const script = path.join(ROOT, 'scripts/flag-reference.js');
  const { stdout, stderr } = spawnSync(process.execPath, [script, '--stdout'], { env: cleanEnv(), encoding: 'utf8' });
  expect(stderr).toBe('');
  expect(read('docs/flags.md')).toBe(stdout);
});

test('every source path that the manual names exists', () => {
  const named = PAGES.flatMap((page) => read(page).match(/(?<=`)(?:src|transforms|scripts)\/[a-z/.-]*(?=`)/g) ?? []);
  expect(named).toContain('transforms/reader.ts');
  expect(named.filter((name) => !fs.existsSync(path.join(ROOT, name)))).toEqual([]);
});
