// The list that `prices update` keeps. It is the user's data, and no cache: only another update can bring it back.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isObject, tryParse, type JsonObject } from '../../transforms/json-fields.js';
import { writeAtomically } from '../disk/atomic-write.js';
import { causeOf, errorCode } from '../disk/errors.js';
import { dataFolder } from '../disk/data-folder.js';

const VERSION = 1;

export interface StoredList {
  /** The URL or file that it came from. */
  from: string;
  /** ISO 8601. */
  updatedAt: string;
  /** In LiteLLM's format. */
  models: JsonObject;
}

/** Neither, where none is stored. */
interface Reading {
  list?: StoredList;
  warning?: string;
}

let last: { stamp: string; reading: Reading } | undefined;

export function storedListPath(): string {
  return join(dataFolder(), 'prices.json');
}

export function writeStoredList(list: StoredList): void {
  writeAtomically(storedListPath(), [JSON.stringify({ version: VERSION, ...list }), '\n']);
}

/** A file is read once, and so warned of once, until it changes. */
export function readStoredList(warn: (message: string) => void = (message) => process.emitWarning(message)): Reading {
  const path = storedListPath();
  const stamp = `${path} ${stampOf(path)}`;
  if (last?.stamp !== stamp) {
    last = { stamp, reading: read(path) };
    if (last.reading.warning) warn(last.reading.warning);
  }
  return last.reading;
}

function stampOf(path: string): string | undefined {
  try {
    const { ino, size, mtimeMs } = statSync(path);
    return `${ino} ${size} ${mtimeMs}`;
  } catch (error) {
    return errorCode(error);
  }
}

function read(path: string): Reading {
  try {
    return { list: parse(readFileSync(path, 'utf8')) };
  } catch (error) {
    if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR') return {};
    return {
      warning: `The prices in ${path} are not used: ${causeOf(error)}. "clawparse prices update" replaces them.`,
    };
  }
}

function parse(text: string): StoredList {
  const stored = tryParse(text);
  const { version, from, updatedAt, models } = isObject(stored) ? stored : ({} as JsonObject);
  if (typeof version === 'number' && version > VERSION) throw new Error('a later release of clawparse stored them');
  const isDated = typeof updatedAt === 'string' && Date.parse(updatedAt) > 0;
  if (version !== VERSION || typeof from !== 'string' || !isDated || !isObject(models))
    throw new Error('the file is damaged');
  return { from, updatedAt, models };
}
