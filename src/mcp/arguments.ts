// A tool's arguments are its command's flags: their schema, and the command line that they stand for.
import * as z from 'zod';
import { clip } from './page.js';
import { OFFERED_FLAGS, type Tool } from './tools.js';

/** What this reads of a flag's definition. */
export interface Flag {
  help: string;
  value?: string;
  repeats?: true;
  choices?: readonly string[];
}

export type Arguments = Record<string, string | string[] | number | boolean | undefined>;

const COUNT = z.int({ error: 'Give a whole number' }).min(0).meta({ maximum: undefined });

export function schemaOf(flags: Record<string, Flag>, { operand, list }: Tool) {
  const shape: Record<string, z.ZodType<Arguments[string]>> = {};
  if (operand) {
    const text = z.string({ error: `Give a string. ${operand.help}` }).describe(operand.help);
    shape[operand.name] = operand.isRequired ? text : text.optional();
  }
  for (const [name, flag] of Object.entries(flags)) {
    if (OFFERED_FLAGS.has(name)) shape[name] = typeOf(flag).optional().describe(describe(flag));
  }
  shape.offset = COUNT.optional().describe(`Skip this many ${list}, or as \`more\` says`);
  shape.part = z.string().optional().describe('The list or item to continue, as `more` says');
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `There is no argument ${clip(issue.keys.join(', '), 200)}. Use: ${Object.keys(shape).join(', ')}.`
        : undefined,
  });
}

/** Each value is joined to its flag, and the operand follows `--`, so that no text can be read as another flag. */
export function commandLineOf(flags: Record<string, Flag>, { operand }: Tool, values: Arguments): string[] {
  const options = Object.keys(flags).flatMap((name) =>
    [values[name] ?? []].flat().flatMap((value) => {
      if (typeof value === 'boolean') return value ? `--${name}` : [];
      return `--${name}=${value}`;
    }),
  );
  const text = operand && values[operand.name];
  return text === undefined ? options : [...options, '--', String(text)];
}

/** The command checks the values, and its errors say what to give. */
function typeOf({ value, repeats }: Flag): z.ZodType<Arguments[string]> {
  if (value === undefined) return z.boolean({ error: 'Give true or false' });
  if (repeats) return z.union([z.string(), z.array(z.string())], { error: 'Give a string or a list of strings' });
  if (value === 'N') return COUNT;
  return value.startsWith('N[')
    ? z.union([COUNT, z.string()], { error: 'Give a number or a range' })
    : z.string({ error: 'Give a string' });
}

function describe({ help, choices = [] }: Flag): string {
  return choices.every((choice) => help.includes(choice)) ? help : `${help}. Choices: ${choices.join(', ')}`;
}
