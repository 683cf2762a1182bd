// With --state, each alert is printed and given to --exec at least once.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { clawparse, startClawparse } from '../support/cli.js';
import { tempFolder, writeFile } from '../support/files.js';
import { eventually } from '../support/live.js';
import { stateFolder } from '../support/store.js';
import { ask, run, session, times } from '../turns/script.js';

function setUp(count) {
  const ids = times(count, (n) => `s${n}`);
  const loop = (id, n) => [`${id}.jsonl`, session(id, [ask('Go'), times(5, () => run('cat lock'))], 1 + n * 20)];
  const [dir, work] = [stateFolder(Object.fromEntries(ids.map(loop))), tempFolder({ got: '' })];
  const [got, state] = [path.join(work, 'got'), path.join(work, 'state.json')];
  return {
    ids,
    dir,
    work,
    state,
    args: ['alerts', '--since', '2026-01-01', '--no-estimate', '--json', '--dir', dir, '--state', state],
    keep: `cat >> '${got}'`,
    got: () => fs.readFileSync(got, 'utf8').match(/(?<="sessionId":")\w+/g) ?? [],
  };
}

describe.skipIf(process.platform === 'win32')('alerts', () => {
  test.each([
    ['SIGTERM', '--follow'],
    ['SIGKILL', '--follow'],
    ['SIGTERM', '--only=loop'],
  ])('that were queued at a %s (%s) are delivered later, though their sessions are gone', async (signal, flag) => {
    const { ids, dir, args, keep, got } = setUp(20);
    const first = startClawparse([...args, flag, '--exec', 'echo begun; exec sleep 3 > /dev/null 2>&1']);
    await eventually(() => first.stderr.includes('begun') && first.stdout.includes('s19'));
    first.child.kill(signal);
    await first.exited;
    for (const id of ids) writeFile(path.join(dir, `agents/main/sessions/${id}.jsonl`), session(id, [ask('Go')]));
    clawparse([...args, '--exec', keep]);
    expect(clawparse([...args, '--exec', keep]).status).toBe(0);
    expect(got().sort()).toEqual(ids.toSorted());
  });

  test('whose command fails hold up no other, and are tried at each run without being printed again', () => {
    const { args, keep, got } = setUp(12);
    const picky = `read -r alert; case "$alert" in *'"s0"'*) exit 3;; esac; printf '%s\\n' "$alert" | ${keep}`;
    expect(clawparse([...args, '--exec', picky]).stderr).toMatch(/exited with 3 for the loop alert of s0/);
    expect(got()).toHaveLength(11);
    expect(clawparse(args).stderr).toContain('1 alert');
    const again = clawparse([...args, '--exec', picky]);
    expect([again.status, again.json().alerts]).toEqual([1, []]);
    expect(clawparse([...args, '--exec', keep])).toMatchObject({ status: 0, stderr: '' });
    expect(got().slice(11)).toEqual(['s0']);
  });

  test('are tried again by a watch', async () => {
    const { args, work, keep, got } = setUp(1);
    startClawparse([...args, '--follow', '--exec', `mkdir '${work}/tried' && exit 1; ${keep}`]);
    await expect.poll(got, { timeout: 20_000 }).toEqual(['s0']);
  });

  test('that still fail after a week are given up, with a warning that holds them', () => {
    const { args, work } = setUp(1);
    const later = writeFile(path.join(work, 'later.cjs'), 'const { now } = Date; Date.now = () => now() + 8 * 864e5;');
    clawparse([...args, '--exec', 'false']);
    expect(clawparse([...args, '--exec', 'false'], { nodeArgs: ['-r', later] }).stderr).toMatch(/given up[^]*cat lock/);
    expect(clawparse([...args, '--exec', 'false'])).toMatchObject({ status: 0, stderr: '' });
  });

  test.each(['--follow', '--only=loop'])('that stdout did not take (%s) are printed by the next run', async (flag) => {
    const { args, dir } = setUp(1);
    const first = startClawparse([...args, flag]);
    first.child.stdout.destroy();
    await first.exited;
    writeFile(path.join(dir, 'agents/main/sessions/s0.jsonl'), session('s0', [ask('Go')]));
    expect(clawparse(args).json().alerts).toMatchObject([{ sessionId: 's0' }]);
    expect(clawparse(args).json().alerts).toEqual([]);
  });
});
