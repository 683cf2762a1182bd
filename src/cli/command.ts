// A command is a table of flags and a function. Parsing, help and completions all come from the table.
import { existsSync } from 'node:fs';
import { delimiter } from 'node:path';
import { parseArgs } from 'node:util';
import { wrap } from '../render/text/terminal-text.js';
import { configFile, configured, oppositeOf } from './config/file.js';
import { startPaging } from './output/streams.js';
import { didYouMean } from './suggest.js';

export const EXIT = { done: 0, failed: 1, trouble: 2 } as const;

/** A wrong call, or input that cannot be used. Its message says what to do instead. */
export class CliError extends Error {
  readonly exitCode: number;

  constructor(message: string, exitCode: number = EXIT.trouble) {
    super(message);
    this.exitCode = exitCode;
  }
}

export interface Flag {
  help: string;
  /** The value's name in the help. A flag without one is a switch. */
  value?: string;
  short?: string;
  repeats?: true;
  /** The values that a shell completes. */
  choices?: readonly string[];
}

export type Flags = Record<string, Flag>;

export type Values<Table extends Flags> = {
  [Name in keyof Table]?: Table[Name] extends { repeats: true }
    ? string[]
    : Table[Name] extends { value: string }
      ? string
      : boolean;
};

export interface CommandSpec<Table extends Flags> {
  /** What follows `clawparse`. */
  usage: string;
  about: string;
  flags: Table;
  /** How many operands it takes at most. */
  operands: number;
  examples: string[];
  /** It has no use for config.json, so no fault in that may stop it. */
  ignoresConfig?: true;
  /** Resolves to the exit code. */
  run(values: Values<Table>, operands: string[]): Promise<number>;
}

export interface Command {
  about: string;
  flags: Flags;
  help(): string;
  /** Undefined where the arguments ask for help. `name` is that of its section in config.json. */
  start(args: string[], name: string, unpaged?: boolean): Promise<number> | undefined;
}

const HELP_WIDTH = 80;
const COMMON_FLAGS: Flags = {
  plugin: { value: 'FILE', repeats: true, help: 'A module that adds an app or a format' },
  'no-pager': { help: 'Do not send long text to $PAGER' },
  'no-config': { help: 'Ignore the defaults in ~/.config/clawparse/config.json' },
  help: { short: 'h', help: 'Show this help' },
};

export function defineCommand<const Table extends Flags>(spec: CommandSpec<Table>): Command {
  const flags = { ...spec.flags, ...COMMON_FLAGS };

  async function run(
    given: Record<string, unknown>,
    operands: string[],
    name: string,
    unpaged: boolean,
  ): Promise<number> {
    const file = configFile();
    const usesConfig = !spec.ignoresConfig && !given['no-config'] && !given.version && existsSync(file);
    const all = usesConfig ? await (await import('./config/config.js')).withConfig(file, name, flags, given) : given;
    const values = Object.fromEntries(Object.entries(all).filter(([flag, value]) => value !== false && flag in flags));
    const isText = !values.json && (values.format ?? 'text') === 'text';
    try {
      await loadPlugins(values.plugin as string[] | undefined);
      if (isText && !unpaged && !values.follow && !values['no-pager']) await startPaging();
      return await spec.run(values as Values<Table>, operands);
    } catch (error) {
      return nameConfig(error, values);
    }
  }

  return {
    about: spec.about,
    flags,
    help: () => helpOf({ ...spec, flags }),
    start(args, name, unpaged = false) {
      const { values: given, positionals } = parse(args, flags, spec.operands > 0);
      if (given.help) return undefined;
      const extra = positionals[spec.operands];
      if (extra !== undefined) {
        const hint = spec.operands > 0 ? ' Put quotes around text that has spaces.' : '';
        throw new CliError(`Unexpected "${extra}".${hint} Usage: clawparse ${spec.usage}`);
      }
      return run(given, positionals, name, unpaged);
    },
  };
}

/** The user did not type a default, and may have forgotten it. */
function nameConfig(error: unknown, values: Record<string, unknown>): never {
  if (!(error instanceof Error)) throw error;
  const { message } = error;
  const keys = [...configured].filter(
    (name) =>
      message.includes(`--${name} `) ||
      [values[name]].flat().some((value) => message.includes(name === 'dir' ? String(value) : `"${String(value)}"`)),
  );
  if (keys.length > 0) error.message += `\n${configFile()} sets "${keys.join('" and "')}".`;
  throw error;
}

/** One of the choices, or an error that lists them. */
export function choose<Choice extends string>(flag: string, value: string, choices: readonly Choice[]): Choice {
  const choice = choices.find((candidate) => candidate === value);
  if (choice === undefined) throw new CliError(`--${flag} does not take "${value}". Use: ${choices.join(', ')}.`);
  return choice;
}

/** The same for a comma-separated list. */
export function chooseMany<Choice extends string>(
  flag: string,
  values: string[],
  choices: readonly Choice[],
): Choice[] {
  return [...new Set(listed(values)!.map((value) => choose(flag, value, choices)))];
}

/** The values of a flag that repeats and takes lists. Undefined if it was not given. */
export function listed(values: string[] | undefined): string[] | undefined {
  return values?.flatMap((list) => list.split(',')).map((value) => value.trim());
}

export function wholeNumber(flag: string, value: string | undefined): number | undefined {
  if (value === undefined) return undefined;
  if (!/^\d+$/.test(value)) throw new CliError(`--${flag} takes a whole number, not "${value}".`);
  return Number(value);
}

async function loadPlugins(named: string[] = []): Promise<void> {
  const files = [...(process.env.CLAWPARSE_PLUGINS?.split(delimiter) ?? []), ...named].filter((file) => file !== '');
  for (const file of files) await (await import('./plugin.js')).loadPlugin(file);
}

function parse(
  args: string[],
  flags: Flags,
  hasOperands: boolean,
): { values: Record<string, unknown>; positionals: string[] } {
  const options = Object.fromEntries(
    Object.entries(flags).map(([name, { value, short, repeats = false }]) => [
      name,
      { type: value ? ('string' as const) : ('boolean' as const), multiple: repeats, ...(short && { short }) },
    ]),
  );
  // Not strict, since Node's own messages do not say what to type instead.
  const { values, positionals, tokens } = parseArgs({ args, options, strict: false, tokens: true });
  for (const token of tokens) {
    if (token.kind !== 'option') continue;
    const flag = Object.hasOwn(flags, token.name) ? flags[token.name] : undefined;
    const opposite = oppositeOf(token.name);
    if (!flag && token.value === undefined && Object.hasOwn(flags, opposite)) {
      // It turns off a default from config.json.
      delete values[token.name];
      values[opposite] = false;
      continue;
    }
    if (!flag) {
      const guess = didYouMean(token.name, Object.keys(flags), (name) => `--${name}`);
      const hint = hasOperands ? ' If it is no flag, put -- before it.' : '';
      throw new CliError(`Unknown flag ${token.rawName}.${guess} Use: --${Object.keys(flags).join(', --')}.${hint}`);
    }
    const lacksValue = token.value === undefined || (!token.inlineValue && token.value.startsWith('--'));
    if (flag.value && lacksValue) throw new CliError(`${token.rawName} needs a value: ${token.rawName} ${flag.value}`);
    if (!flag.value && token.value !== undefined) throw new CliError(`${token.rawName} takes no value.`);
  }
  return { values, positionals };
}

function helpOf({ usage, about, flags, examples }: Omit<CommandSpec<Flags>, 'run'>): string {
  const rows = Object.entries(flags).map(([name, { short, value, help }]): [string, string] => [
    [short && `-${short},`, `--${name}`, value].filter(Boolean).join(' '),
    help,
  ]);
  const commands = examples.map((example) => `  ${example}`).join('\n');
  return `Usage: clawparse ${usage}\n\n${about}\n\nFlags:\n${helpRows(rows)}\n\nExamples:\n${commands}\n`;
}

export function helpRows(rows: [string, string][]): string {
  const width = Math.max(...rows.map(([term]) => term.length));
  const lines = rows.flatMap(([term, meaning]) =>
    wrap(meaning, HELP_WIDTH - width - 4).map((line, at) => `  ${(at === 0 ? term : '').padEnd(width)}  ${line}`),
  );
  return lines.join('\n');
}
