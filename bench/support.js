import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { readFileName } from '../dist/src/apps/openclaw/file-names.js';

const ROOT = path.resolve(import.meta.dirname, '..');

export const CLI = path.join(ROOT, JSON.parse(fs.readFileSync(path.join(ROOT, 'package.json'), 'utf8')).bin.clawparse);

const npm = (...args) => execFileSync('npm', [...args, '--silent'], { encoding: 'utf8' }).trim();

/** Builds a commit of this repository, and installs it in that folder. Returns its command. */
export function installCommit(commit, folder) {
  const source = path.join(folder, 'source');
  fs.mkdirSync(source, { recursive: true });
  const input = execFileSync('git', ['archive', commit], { cwd: ROOT, maxBuffer: 2 ** 28 });
  execFileSync('tar', ['-x'], { cwd: source, input });
  npm('ci', '--prefix', source);
  return installPackage(folder, source);
}

/** Packs a build and installs it in that folder, as a user has it. Returns its command. */
export function installPackage(folder, source = ROOT) {
  const tarball = path.join(folder, npm('pack', source, '--ignore-scripts', '--pack-destination', folder));
  npm('install', tarball, '--prefix', folder, '--ignore-scripts', '--prefer-offline', '--no-audit');
  return path.join(folder, 'node_modules/.bin/clawparse');
}

export const sessionsIn = (state) => path.join(state, 'agents/main/sessions');

/** Removed when the process exits. */
export function scratchFolder() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'clawparse-bench-'));
  process.on('exit', () => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** The uncompressed transcripts under a folder, by name, until they hold this many bytes. */
export function transcriptsIn(folder, bytes = Infinity) {
  const names = fs
    .readdirSync(folder, { recursive: true })
    .filter((name) => readFileName(path.basename(name)) && !/\.(?:zst|gz)$/.test(name));
  let total = 0;
  return names
    .sort()
    .map((name) => path.join(folder, name))
    .filter((file) => total < bytes && (total += fs.statSync(file).size));
}

/** The input tokens in a line, by the plainest means: the answer that everything measured must give. */
export function inputOf(line) {
  const { message } = line === '' ? {} : JSON.parse(line);
  return message?.role === 'assistant' ? (message.usage?.input ?? 0) : 0;
}

export function quantile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
}

export function printTable(columns, rows) {
  console.log([columns, columns.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n'));
}

export function printMachine(node = process.execPath) {
  const version = execFileSync(node, ['--version'], { encoding: 'utf8' }).trim();
  const memory = Math.round(os.totalmem() / 2 ** 30);
  console.log(
    `${os.cpus()[0].model}, ${os.availableParallelism()} cores, ${memory} GiB, ${os.type()}, Node ${version}\n`,
  );
}
