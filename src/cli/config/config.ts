// Defaults for the flags, from config.json. A command's section overrides the top level, and flags override both.
import flagTables from '#generated/flags';
import { dirname } from 'node:path';
import { isObject, tryParse, type JsonObject } from '../../../transforms/json-fields.js';
import { readText } from '../../apps/side-files.js';
import { causeOf } from '../../disk/errors.js';
import { expandHome } from '../../disk/paths.js';
import { CliError, listed, type Flag, type Flags } from '../command.js';
import { warn } from '../output/streams.js';
import { didYouMean } from '../suggest.js';
import { configured, oppositeOf } from './file.js';

/** By flag. `false` turns a default off. */
type Settings = Record<string, unknown>;

/** By command. The build writes them down, since loading every command would take longer than most of them do. */
const TABLES = new Map(Object.entries(JSON.parse(flagTables) as Record<string, Flags>));

const NOT_SETTINGS = ['help', 'version', 'no-config', 'recount'];

/** The defaults that a flag sets aside, besides its own and its opposite's. */
const OVERRIDES: Record<string, string[]> = {
  json: ['format'],
  format: ['json'],
  // Its extension names a format.
  out: ['format', 'json'],
  dir: ['app', 'profile'],
  profile: ['app', 'dir'],
  'no-estimate': ['prices'],
  prices: ['no-estimate'],
  'ignore-case': ['case-sensitive'],
  'case-sensitive': ['ignore-case'],
  turn: ['last', 'at'],
  at: ['last', 'turn'],
  last: ['turn', 'at'],
};

/** The values that were given, with the file's defaults for the rest. */
export async function withConfig(file: string, command: string, flags: Flags, given: Settings): Promise<Settings> {
  const entries = Object.entries(await readConfig(file));
  const isSection = ([key, value]: [string, unknown]): boolean => TABLES.has(key) && isObject(value);
  const shared = Object.fromEntries(entries.filter((entry) => !isSection(entry)));
  checkKeys(file, shared, [...TABLES.values()], '', [...TABLES.keys()]);
  let defaults = settingsOf(file, shared, flags);
  for (const name of Object.keys(defaults)) if (isForOthers(name, defaults[name], flags)) delete defaults[name];
  for (const [name, section] of entries.filter(isSection) as [string, JsonObject][]) {
    checkKeys(file, section, [TABLES.get(name)!], ` under "${name}"`);
    if (name === command) defaults = override(defaults, settingsOf(file, section, flags));
  }
  const values = override(defaults, given);
  for (const name of Object.keys(values)) if (values[name] !== false && !(name in given)) configured.add(name);
  return values;
}

async function readConfig(file: string): Promise<JsonObject> {
  try {
    const text = await readText(file);
    const config = tryParse(text) ?? (await parseLoosely(text));
    if (isObject(config)) return config;
    throw new Error('it should hold one object, such as {"app": "all"}');
  } catch (error) {
    throw unusable(file, causeOf(error).replace(/^JSON5: /, 'it is not JSON: '));
  }
}

/** With comments and trailing commas. A file may hold nothing but comments. */
async function parseLoosely(text: string): Promise<unknown> {
  const { default: json5 } = await import('json5');
  return text.replace(/\/\/.*|\/\*[^]*?\*\//g, '').trim() === '' ? {} : json5.parse(text);
}

function unusable(file: string, cause: string): CliError {
  return new CliError(`Cannot use ${file}: ${cause}. Mend it, or give --no-config.`);
}

/** An unknown key is only a warning, since a later release may share the file. */
function checkKeys(file: string, settings: JsonObject, tables: Flags[], where: string, sections: string[] = []): void {
  const names = new Set(tables.flatMap((table) => Object.keys(table)).filter((name) => !NOT_SETTINGS.includes(name)));
  for (const [key, value] of Object.entries(settings)) {
    const flags = tables.flatMap((table) => flagFor(key, table) ?? []);
    if (flags.length === 0 && key !== '$schema') {
      const hint = sections.includes(key)
        ? " A command's defaults go in an object."
        : didYouMean(key, isObject(value) ? sections : names);
      warn(`${file}: unknown key "${key}"${where} is ignored.${hint}`);
    } else if (flags[0] && !flags.some((flag) => fits(value, flag))) {
      const { value: takesText, repeats } = flags[0];
      const wanted = takesText ? `a string or a number${repeats ? ', or a list of them' : ''}` : 'true or false';
      throw unusable(file, `"${key}"${where} takes ${wanted}, not ${JSON.stringify(value)}`);
    }
  }
}

/** A switch can also be named by its opposite: `"cache": false` is `--no-cache`. */
function flagFor(key: string, flags: Flags): Flag | undefined {
  const opposite = oppositeOf(key);
  if (NOT_SETTINGS.includes(key) || NOT_SETTINGS.includes(opposite)) return undefined;
  if (Object.hasOwn(flags, key)) return flags[key];
  return Object.hasOwn(flags, opposite) && !flags[opposite]!.value ? flags[opposite] : undefined;
}

function fits(value: unknown, flag: Flag): boolean {
  if (value === null) return true;
  if (!flag.value) return typeof value === 'boolean';
  const items: unknown[] = flag.repeats && Array.isArray(value) ? value : [value];
  return items.every((item) => typeof item === 'string' || typeof item === 'number');
}

/** Those of one level of the file that this command has flags for, as if they were parsed from its arguments. */
function settingsOf(file: string, level: JsonObject, flags: Flags): Settings {
  const settings: Settings = {};
  for (const [key, value] of Object.entries(level)) {
    const flag = flagFor(key, flags);
    if (!flag || !fits(value, flag)) continue;
    if (flag.value) {
      const texts = [value ?? []].flat().map((item) => withPath(String(item as string | number), key, flag, file));
      settings[key] = texts.length > 0 && (flag.repeats ? texts : texts[0]);
    } else {
      settings[key] = value === true;
      // Where masking is the default, only `"no-redact": true` gives it up.
      settings[oppositeOf(key)] = value === false && key.replace(/^no-/, '') !== 'redact';
    }
  }
  return settings;
}

/** A path is relative to the file, so that it is the same from any folder. `"project": "."` is meant not to be. */
function withPath(text: string, key: string, { value = '' }: Flag, file: string): string {
  if (!/FILE|DIR|MODULE/.test(value) || /^\w+:\/\//.test(text) || text === '' || text === '-') return text;
  return key === 'project' && !text.startsWith('~') ? text : expandHome(text, undefined, dirname(file));
}

/** Whether only other commands take this value, as `show` has no `"format": "csv"`. One that none takes is an error. */
function isForOthers(name: string, value: unknown, flags: Flags): boolean {
  if (typeof value === 'boolean' || !flags[name]?.choices) return false;
  const wanted = listed([value as string | string[]].flat())!;
  const takes = (table: Flags): boolean => wanted.every((one) => table[name]?.choices?.includes(one));
  return !takes(flags) && [...TABLES.values()].some(takes);
}

function override(defaults: Settings, settings: Settings): Settings {
  const stated = Object.keys(settings).filter((name) => settings[name] !== false);
  const dropped = new Set(stated.flatMap((name) => [oppositeOf(name), ...(OVERRIDES[name] ?? [])]));
  return { ...Object.fromEntries(Object.entries(defaults).filter(([name]) => !dropped.has(name))), ...settings };
}
