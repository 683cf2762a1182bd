import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { clawparse } from '../support/cli.js';
import { tempFolder } from '../support/files.js';
import { useHome, useSampleHome, wipe } from './support.js';

test('every command reads the default archive unasked', () => {
  const env = { HOME: useSampleHome() };
  const run = (...args) => clawparse(args, { env });
  const before = [run('usage').stdout, run('sessions').stdout];
  expect(before[0]).toContain('Also found: Claude Code, Codex.');
  expect(run('archive').stdout).toMatch(/^Archived 7 of 7 transcripts in .*archive/);
  expect(run('archive').stdout).toMatch(/^Nothing is new in 7 transcripts/);
  wipe(env.HOME);
  expect([run('usage').stdout, run('sessions').stdout]).toEqual(before);
  expect(run('usage', '--no-archive').stderr).toContain('No sessions found');
});

test("forget covers every app's deleted logs unasked", () => {
  const env = { HOME: useSampleHome(), CLAWPARSE_CACHE_DIR: tempFolder() };
  const gaps = () => clawparse(['usage', '--app', 'all', '--json'], { env }).json().gaps;
  gaps();
  fs.rmSync(path.join(env.HOME, '.codex'), { recursive: true });
  expect(gaps()).toMatchObject([{ code: 'deleted', app: 'codex' }]);
  clawparse(['forget'], { env });
  expect(gaps()).toEqual([]);
});

test('another archive is read with --dir', () => {
  const team = tempFolder();
  const { stdout } = clawparse(['archive', '--to', team, '--machine', 'shed'], { env: { HOME: useSampleHome() } });
  expect(stdout).toContain(`--dir ${team}`);
  expect(clawparse(['usage', '--dir', team, '--by', 'machine']).stdout).toMatch(/^MACHINE .*\nshed +15 /);
});

test('with nothing to archive it says where it looked, and makes no folder', () => {
  const env = { HOME: useHome() };
  expect(clawparse(['archive'], { env })).toMatchObject({ status: 2, stderr: expect.stringContaining('.claude') });
  expect(fs.existsSync(path.join(env.HOME, '.local'))).toBe(false);
});
