// Reads `session.store` from OpenClaw's configuration, through its includes and variables. Nothing else is kept.
import { dirname, resolve } from 'node:path';
import { asText, isObject, tryParse } from '../../../transforms/json-fields.js';
import { causeOf } from '../../disk/errors.js';
import { readText } from '../side-files.js';

const INCLUDE = '$include';
/** OpenClaw's own limit. */
const MAX_INCLUDE_DEPTH = 10;
/** `$${NAME}` stands for the text `${NAME}`. */
const VARIABLE = /\$(\$?)\{([A-Z_][A-Z\d_]*)\}/g;

/** The setting with its variables filled in, or undefined if it is not set. Throws if that cannot be told. */
export async function readStoreSetting(file: string, stateFolder: string): Promise<string | undefined> {
  const config = await parseFile(file);
  const setting = (...keys: string[]) => valueAt(config, keys, [file]);
  const store = await setting('session', 'store');
  if (store === undefined || store === null) return undefined;
  if (typeof store !== 'string') throw new Error('session.store is not a path');

  const values = new Map<string, string>();
  for (const [, escape, name = ''] of store.matchAll(VARIABLE)) {
    if (escape) continue;
    // OpenClaw also reads `.env`, which holds credentials and so is never opened here. A gateway that runs as a service
    // is given its state folder.
    const value =
      process.env[name] ||
      asText(await setting('env', 'vars', name)) ||
      asText(await setting('env', name)) ||
      (name === 'OPENCLAW_STATE_DIR' && stateFolder);
    if (!value) throw new Error(`session.store uses \${${name}}, which is not set. Export it`);
    values.set(name, value);
  }
  return (
    store.replace(VARIABLE, (text, escape, name: string) => (escape ? text.slice(1) : values.get(name)!)) || undefined
  );
}

/**
 * An object's own keys override what it includes, and a later file an earlier one. Only the includes that could hold
 * the value are opened. `files` is the chain of includes that led here.
 */
async function valueAt(node: unknown, keys: string[], files: string[]): Promise<unknown> {
  const [key, ...rest] = keys;
  if (!isObject(node)) return key === undefined ? node : undefined;
  const own = key === undefined ? undefined : await valueAt(node[key], rest, files);
  if (own !== undefined) return own;
  if (!(INCLUDE in node)) return key === undefined ? node : undefined;

  for (const name of [node[INCLUDE]].flat().reverse()) {
    if (typeof name !== 'string') throw new Error(`${INCLUDE} is not a path or a list of paths`);
    const file = resolve(dirname(files.at(-1)!), name);
    if (files.includes(file)) throw new Error(`${file} includes itself`);
    if (files.length > MAX_INCLUDE_DEPTH) throw new Error(`includes are nested more than ${MAX_INCLUDE_DEPTH} deep`);
    const included = await parseFile(file).catch((error: unknown) => {
      throw new Error(`the included ${file} cannot be read: ${causeOf(error)}`, { cause: error });
    });
    const value = await valueAt(included, keys, [...files, file]);
    if (value !== undefined) return value;
  }
  return undefined;
}

/** OpenClaw itself writes plain JSON, so the JSON5 parser is seldom loaded. */
async function parseFile(file: string): Promise<unknown> {
  const text = await readText(file);
  return tryParse(text.trim() || '{}') ?? (await import('json5')).default.parse(text);
}
