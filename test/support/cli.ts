import { spawn, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { ROOT, tempFolder } from './files.js';

export const CLI = path.join(ROOT, JSON.parse(fs.readFileSync(path.join(ROOT, 'package.json'), 'utf8')).bin.clawparse);

/** Nothing of the machine's own: an empty home and cache, unless the test gives them. */
export function cleanEnv(env = {}) {
  const home = tempFolder();
  return { PATH: process.env.PATH, HOME: home, TZ: 'UTC', CLAWPARSE_CACHE_DIR: path.join(home, 'cache'), ...env };
}

/** Runs the built CLI to its end. */
export function clawparse(args, { input = '', env = {}, nodeArgs = [], through = [], cwd = ROOT } = {}) {
  const options = { input, cwd, env: cleanEnv(env), maxBuffer: 2 ** 30, timeout: 50_000 };
  const [program, ...rest] = [...through, process.execPath, ...nodeArgs, CLI, ...args];
  const { status, stdout, stderr } = spawnSync(program, rest, options);
  const text = stdout.toString();
  return {
    status,
    stdout: text,
    stderr: stderr.toString(),
    json: () => JSON.parse(text),
    events: () => eventsIn(text),
  };
}

/** Starts the built CLI, and collects its output. */
export function startClawparse(args, { env = {} } = {}) {
  const child = spawn(process.execPath, [CLI, ...args], { env: cleanEnv(env) });
  const exited = new Promise((resolve) => child.on('close', resolve));
  const run = { child, exited, stdout: '', stderr: '', events: () => eventsIn(run.stdout) };
  child.stdout.setEncoding('utf8').on('data', (text) => (run.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (run.stderr += text));
  onTestFinished(() => void child.kill('SIGKILL'));
  return run;
}

const eventsIn = (text) =>
  text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
