import { asObject, asText } from '../../../transforms/json-fields.js';

/** The argument that says most about a call, by preference. */
const MAIN_ARGUMENTS = ['command', 'path', 'file_path', 'url', 'query', 'pattern', 'task'];

/** The main argument of a tool call, or all of them where it has none. */
export function describeInput(input: unknown): string {
  const fields = asObject(input);
  if (!fields) return typeof input === 'string' ? input : (JSON.stringify(input) ?? '');
  const main = MAIN_ARGUMENTS.map((name) => asText(fields[name])).find((value) => value !== undefined);
  return main ?? (Object.keys(fields).length === 0 ? '' : JSON.stringify(fields));
}
