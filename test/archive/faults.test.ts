// Damage, kills, a full disk and two runs at once.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test, vi } from 'vitest';
import { archive, checkReport, usageReport } from '../../src/index.js';
import { clawparse, startClawparse } from '../support/cli.js';
import { tempFolder, writeFile } from '../support/files.js';
import { calls, chat, filesIn, LOG, partsIn, SESSIONS, unpack, useHome, useSampleHome, wipe } from './support.js';

const OTHER = { [`${SESSIONS}/s2.jsonl`]: chat(5, { id: 's2', from: 100 }) };

/** Its text does not compress, and fills a part with every four turns. */
const large = (turns) => chat(turns, { words: randomBytes(180_000).toString('base64') });

/** `s1` is in three parts of one call each. */
async function inThreeParts() {
  const home = useHome(OTHER);
  for (const turns of [1, 2, 3]) {
    writeFile(path.join(home, LOG), chat(turns));
    await archive({ machine: 'shed' });
  }
  return { home, parts: partsIn(home).filter((part) => path.basename(part).startsWith('s1')) };
}

const DAMAGE = {
  'has a changed byte': (part) => {
    const bytes = fs.readFileSync(part);
    bytes[bytes.length - 30] ^= 0x55;
    fs.writeFileSync(part, bytes);
  },
  'is cut short': (part) => fs.truncateSync(part, 40),
  'is empty': (part) => fs.truncateSync(part, 0),
  'is other data': (part) => fs.writeFileSync(part, gzipSync('{"type":"note"}\n')),
};
const CASES = [
  ...Object.keys(DAMAGE).flatMap((how) => [0, 1, 2].map((at) => [at, how, DAMAGE[how]])),
  [1, 'is missing', (part) => fs.rmSync(part)],
];

test.each(CASES)('where part %i %s, check names it and the rest is read', async (at, _how, damage) => {
  const { home, parts } = await inThreeParts();
  wipe(home);
  expect(await calls()).toBe(8);
  damage(parts[at]);
  expect(await usageReport()).toMatchObject({ totals: { calls: 7 }, complete: false });
  expect((await checkReport()).findings[0]).toMatchObject({ code: 'damaged-archive', file: parts[at] });
});

test('a part that was cut short keeps its whole lines', async () => {
  const home = useHome({ [LOG]: large(3) });
  await archive();
  wipe(home);
  const [part] = partsIn(home);
  fs.truncateSync(part, fs.statSync(part).size - 50_000);
  expect(await usageReport()).toMatchObject({ totals: { calls: 2 }, complete: false });
});

test('check finds damage that the log still hides, and the next run mends it', async () => {
  const { home, parts } = await inThreeParts();
  DAMAGE['has a changed byte'](parts[1]);
  expect(await usageReport()).toMatchObject({ totals: { calls: 8 }, complete: true });
  expect((await checkReport({ app: 'codex' })).errors).toBe(1);
  expect(await archive()).toMatchObject({ changed: 1 });
  wipe(home);
  expect(await usageReport()).toMatchObject({ totals: { calls: 8 }, complete: true });
  expect((await checkReport()).errors).toBe(0);
});

test('a part of a later version is named, and the rest is read', async () => {
  const home = useHome({ [LOG]: chat(1), ...OTHER });
  await archive();
  wipe(home);
  const [part] = partsIn(home);
  fs.writeFileSync(part, gzipSync(unpack(part).replace('"clawparseArchive":1', '"clawparseArchive":2')));
  const problems = [{ source: part, message: expect.stringContaining('a newer clawparse') }];
  expect(await usageReport()).toMatchObject({ totals: { calls: 5 }, problems });
});

test('a run that is killed loses nothing, and the next carries on', async () => {
  const home = useHome({ [LOG]: large(60) });
  const run = startClawparse(['archive'], { env: { HOME: home } });
  const stored = () => fs.readdirSync(home, { recursive: true }).filter((name) => name.endsWith('.jsonl.gz'));
  await vi.waitFor(() => expect(stored().length).toBeGreaterThan(0), { timeout: 60_000, interval: 5 });
  run.child.kill('SIGKILL');
  await run.exited;
  expect(await usageReport()).toMatchObject({ totals: { calls: 60 }, complete: true });
  await archive();
  expect(partsIn(home)).toHaveLength(15);
  expect(filesIn(path.join(home, '.local')).filter((file) => /\.(tmp|lock)$/.test(file))).toEqual([]);
  wipe(home);
  expect(await usageReport()).toMatchObject({ totals: { calls: 60 }, complete: true });
});

test.skipIf(process.platform === 'win32')('a write that fails says so, and loses nothing', async () => {
  const home = useHome(OTHER);
  await archive();
  writeFile(path.join(home, LOG), large(3));
  const through = ['sh', '-c', 'ulimit -f 64; exec "$@"', 'sh'];
  const full = clawparse(['archive'], { env: { HOME: home }, through });
  expect(full).toMatchObject({ status: 2, stderr: expect.stringContaining('Cannot write the archive') });
  expect((await checkReport()).errors).toBe(0);
  await archive();
  wipe(home);
  expect(await calls()).toBe(8);
});

test('two runs at once store each record once', async () => {
  const home = useHome({ [LOG]: large(8), ...OTHER });
  const runs = [1, 2].map(() => startClawparse(['archive'], { env: { HOME: home } }).exited);
  expect(await Promise.all([...runs, archive().then(() => 0)])).toEqual([0, 0, 0]);
  expect(partsIn(home)).toHaveLength(3);
  wipe(home);
  expect(await calls()).toBe(13);
});

test('a log that cannot be read is named, and the others are archived', () => {
  const home = useHome(OTHER);
  fs.symlinkSync('nowhere', path.join(home, LOG));
  expect(clawparse(['archive'], { env: { HOME: home } })).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('Archived 1 of 1 transcript'),
    stderr: expect.stringContaining('s1.jsonl'),
  });
});

test.skipIf(process.platform === 'win32')('only its owner can read it', async () => {
  const home = useHome(OTHER);
  await archive();
  const data = path.join(home, '.local');
  const modes = fs.readdirSync(data, { recursive: true }).map((name) => fs.statSync(path.join(data, name)).mode & 0o77);
  expect(new Set(modes)).toEqual(new Set([0]));
});

test("an archive inside an app's folder is not taken for the app's logs", async () => {
  const home = useSampleHome();
  const to = path.join(home, '.claude/projects/backup');
  const { transcripts } = await archive({ to });
  expect(await archive({ to })).toMatchObject({ transcripts, changed: 0, problems: [] });
});

test('parts whose marker is lost are named, and not read as logs', async () => {
  useHome({ [LOG]: chat(2) });
  const team = tempFolder();
  const { folder } = await archive({ to: team });
  fs.rmSync(path.join(folder, 'clawparse-archive.json'));
  const problem = { source: path.join(folder, 'openclaw'), message: expect.stringContaining('clawparse-archive.json') };
  expect(await usageReport({ dirs: [team] })).toMatchObject({ problems: [problem], complete: false });
  await archive({ to: team });
  expect(await usageReport({ dirs: [team] })).toMatchObject({ totals: { calls: 2 }, complete: true });
});

test('an archive is not a folder to archive', async () => {
  useHome({ [LOG]: chat(2) });
  const [team, to] = [tempFolder(), tempFolder()];
  await archive({ to: team });
  await expect(archive({ dirs: [team], to })).rejects.toThrow('is in an archive already');
});
