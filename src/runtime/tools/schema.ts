// A tool's parameters: as the model is shown them, and as its arguments are checked against them.
import { Ajv, type ValidateFunction } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { asObject, messageOf, type JsonObject } from '../../../transforms/json-fields.js';
import type { AgentTool } from './tool.js';

const validators = new WeakMap<object, { exact: ValidateFunction; lenient: ValidateFunction }>();

/** The schema itself, with the `type` that the API insists on. The copy leaves TypeBox's symbols behind. */
export function offeredSchema({ parameters }: AgentTool): JsonObject & { type: 'object' } {
  return { ...(JSON.parse(JSON.stringify(parameters)) as JsonObject), type: 'object' };
}

/** Returns a copy of the arguments that the tool accepts, or throws what is wrong with them. */
export function checkArguments(tool: AgentTool, input: unknown): JsonObject {
  const copy = structuredClone(input);
  const params = tool.prepareArguments ? tool.prepareArguments(copy) : copy;
  const { exact, lenient } = validatorsOf(tool);
  // Like Pi, this takes "5" for 5, but only as a second try: converting would spoil a value that fits a union.
  if (exact(params) || lenient(params)) return params as JsonObject;
  const faults = (lenient.errors ?? []).map(({ instancePath, message, params: facts }) => {
    const { additionalProperty, allowedValues } = asObject(facts) ?? {};
    const which = JSON.stringify(additionalProperty ?? allowedValues);
    return `- ${instancePath.slice(1) || 'arguments'}: ${message}${which ? ` ${which}` : ''}`;
  });
  throw new Error(`Validation failed for tool "${tool.name}":\n${[...new Set(faults)].join('\n')}`);
}

function validatorsOf(tool: AgentTool): { exact: ValidateFunction; lenient: ValidateFunction } {
  let pair = validators.get(tool.parameters);
  if (!pair) validators.set(tool.parameters, (pair = { exact: compile(tool, false), lenient: compile(tool, true) }));
  return pair;
}

function compile(tool: AgentTool, coerceTypes: boolean): ValidateFunction {
  const schema = offeredSchema(tool);
  // The two dialects spell tuples differently, and most schemas do not say which they are in.
  const Dialect = /"items":\[/.test(JSON.stringify(schema)) ? Ajv : Ajv2020;
  const options = { strict: false, allErrors: true, meta: false, validateSchema: false, validateFormats: false };
  const attempt = (unicodeRegExp: boolean) => new Dialect({ ...options, coerceTypes, unicodeRegExp }).compile(schema);
  try {
    return attempt(true);
  } catch (cause) {
    // Many patterns hold escapes that only the older syntax allows.
    if (cause instanceof SyntaxError) return attempt(false);
    throw new Error(`The parameters of the tool "${tool.name}" are not JSON Schema: ${messageOf(cause)}`, { cause });
  }
}
