import { parsedProjector } from '../fields/parsed.js';
import { isObject, type JsonObject } from '../json-fields.js';
import { claudeCodeFormat } from './claude-code/index.js';
import { claudeSdkFormat } from './claude-sdk/index.js';
import { clawparseFormat } from './clawparse/index.js';
import { codexFormat } from './codex/index.js';
import { copilotFormat } from './copilot/index.js';
import type { AnyFormat } from './format.js';
import { geminiFormat } from './gemini/index.js';
import { openClawFormat } from './openclaw/index.js';
import { openCodeFormat } from './opencode/index.js';
import { addedFormats } from './registry.js';

/** In the order in which they are asked. OpenClaw's is last, since its lines have the fewest marks of their own. */
export const BUILT_IN_FORMATS = [
  claudeSdkFormat,
  claudeCodeFormat,
  codexFormat,
  openCodeFormat,
  geminiFormat,
  copilotFormat,
  clawparseFormat,
  openClawFormat,
] as AnyFormat[];

export function allFormats(): AnyFormat[] {
  return [...addedFormats(), ...BUILT_IN_FORMATS];
}

/** A parsed record as the format takes it. */
export function fieldsFor({ fields }: AnyFormat, record: JsonObject): unknown {
  return fields ? parsedProjector(fields)(record) : record;
}

/** Whether a value is a record of a log, as opposed to an object inside one. An unknown type has its place in the tree. */
export function isWholeRecord(value: unknown): boolean {
  if (!isObject(value)) return false;
  if (typeof value.type === 'string' && 'parentId' in value) return true;
  return allFormats().some((format) => format.recognizes(fieldsFor(format, value), false));
}
