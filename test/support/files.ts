import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { jsonl } from './entries.js';

export const ROOT = path.resolve(import.meta.dirname, '../..');

/** A new folder that lasts until the test ends, holding these files. */
export function tempFolder(files = {}) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'clawparse-')));
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  for (const [name, content] of Object.entries(files)) writeFile(path.join(folder, name), content);
  return folder;
}

/** `content` is a list of entries, a text or bytes. */
export function writeFile(file, content) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, Array.isArray(content) ? jsonl(content) : content);
  return file;
}

/** For `checkConformance`: a log that grows by a line at a time, some of them cut in two. */
export function appendingWrites(name, log) {
  const pieces = log.split(/(?<=\n)/).flatMap((line, at) => (at % 3 === 2 ? [line.slice(0, 9), line.slice(9)] : line));
  return pieces.map((piece) => (dir) => {
    fs.mkdirSync(path.dirname(path.join(dir, name)), { recursive: true });
    fs.appendFileSync(path.join(dir, name), piece);
  });
}
