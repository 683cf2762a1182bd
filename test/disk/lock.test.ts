import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { hostname } from 'node:os';
import path from 'node:path';
import { expect, test } from 'vitest';
import { writeAtomically } from '../../src/disk/atomic-write.js';
import { tryLock, waitForLock } from '../../src/disk/lock.js';
import { tempFolder } from '../support/files.js';

const deadPid = () => spawnSync(process.execPath, ['-e', '']).pid;

test('a lock has one holder at a time, and leaves nothing behind', () => {
  const folder = tempFolder();
  const lock = tryLock(path.join(folder, 'a'));
  expect(tryLock(path.join(folder, 'a'))).toBeUndefined();
  lock.release();
  tryLock(path.join(folder, 'a')).release();
  expect(fs.readdirSync(folder)).toEqual([]);
});

test('a wait for a lock ends with its release, a timeout or a signal', async () => {
  const file = path.join(tempFolder(), 'a');
  const held = tryLock(file);
  expect(await waitForLock(file, { pollMs: 1, timeoutMs: 3 })).toBeUndefined();
  expect(await waitForLock(file, { pollMs: 1, signal: AbortSignal.timeout(3) })).toBeUndefined();
  const waiting = waitForLock(file, { pollMs: 1 });
  held.release();
  expect(await waiting).toBeDefined();
  expect(tryLock(file)).toBeUndefined();
});

test.each([
  ['a process that has ended', () => JSON.stringify({ pid: deadPid(), host: hostname() }), true],
  ['no one', () => '', true],
  ['a process on another machine', () => JSON.stringify({ pid: deadPid(), host: `not-${hostname()}` }), false],
])('a lock of %s is taken over only if it is surely abandoned', (_, holder, isTaken) => {
  expect(tryLock(path.join(tempFolder({ 'a.lock': holder() }), 'a')) !== undefined).toBe(isTaken);
});

test('a write that fails leaves the old file and no draft', () => {
  const folder = tempFolder({ a: 'old' });
  expect(() => writeAtomically(path.join(folder, 'a'), ['new', 42])).toThrow(/buffers/);
  expect([fs.readdirSync(folder), fs.readFileSync(path.join(folder, 'a'), 'utf8')]).toEqual([['a'], 'old']);
});
