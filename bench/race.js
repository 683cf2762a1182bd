// Times whole processes in turn, so that a slow spell of the machine falls on all alike.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { quantile } from './support.js';

/** A runner that takes longer is stopped, and not run again. */
export const LIMIT_SECONDS = 45;

/** A home that holds nothing but the state folder, so no tool has a cache yet. */
function freshHome(home, state, name = '.openclaw') {
  fs.rmSync(home, { recursive: true, force: true });
  fs.mkdirSync(path.dirname(path.join(home, name)), { recursive: true });
  fs.symlinkSync(state, path.join(home, name));
}

function runOnce(command, home, limitSeconds = 600, input) {
  const env = { PATH: process.env.PATH, HOME: home, TOKSCALE_PRICING_CACHE_ONLY: '1', DO_NOT_TRACK: '1' };
  const began = performance.now();
  const { status, stdout, stderr, error } = spawnSync(command[0], command.slice(1), {
    env,
    input,
    maxBuffer: 2 ** 30,
    timeout: limitSeconds * 1000,
    killSignal: 'SIGKILL',
  });
  const seconds = (performance.now() - began) / 1000;
  if (error?.code === 'ETIMEDOUT') return { seconds: Infinity };
  // `check` and `alerts` exit with 1 when they find something.
  if (status !== 0 && !(status === 1 && stdout.length > 0))
    throw new Error(`${command.join(' ')} failed: ${error ?? stderr}`);
  return { seconds, stdout: stdout.toString(), stderr: stderr.toString() };
}

/**
 * Gives each runner's median `seconds`, its peak `megabytes` if it prints them, and whether all its answers were right. A first round, not counted, warms
 * the page cache and, unless `isFirstRun`, the runner's own.
 */
export function race(runners, { state, folderName, scratch, rounds, expected, isFirstRun, beforeRound }) {
  const results = Object.keys(runners).map((name) => ({
    name,
    home: path.join(scratch, 'homes', name),
    times: [],
    isRight: true,
    megabytes: 0,
  }));
  for (let round = 0; round <= rounds; round++) {
    beforeRound?.();
    for (const result of results) {
      if (result.times[0] === Infinity) continue;
      const { command, input, prepare, answer, expected: own = expected } = runners[result.name];
      if (isFirstRun || round === 0) freshHome(result.home, state, folderName);
      if (prepare && round === 0) runOnce(prepare, result.home);
      const { seconds, stdout, stderr } = runOnce(command, result.home, LIMIT_SECONDS, input);
      if (seconds === Infinity) {
        result.times = [Infinity];
        continue;
      }
      result.isRight &&= answer(stdout) === own();
      if (round === 0) continue;
      result.times.push(seconds);
      result.megabytes = Math.max(result.megabytes, Math.round((/\d+(?=\n$)/.exec(stderr)?.[0] * 1024) / 1e6));
    }
  }
  return Object.fromEntries(
    results.map(({ name, times, isRight, megabytes }) => [
      name,
      { name, seconds: quantile(times, 0.5), isRight, megabytes },
    ]),
  );
}
