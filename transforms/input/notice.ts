// A stage that gives lines reports damage as a line of its own, which `decodeLines` turns into a diagnostic.
import { DIAGNOSTIC_CODES, type DiagnosticCode } from '../diagnostics.js';
import type { JsonObject } from '../json-fields.js';

const NOTICE_TYPE = 'clawparse.diagnostic';

export interface Notice {
  code: DiagnosticCode;
  message: string;
}

export function noticeLine(notice: Notice): string {
  return JSON.stringify({ type: NOTICE_TYPE, ...notice });
}

export function readNotice({ type, code, message }: JsonObject): Notice | undefined {
  if (type !== NOTICE_TYPE || typeof message !== 'string') return undefined;
  const known = DIAGNOSTIC_CODES.find((candidate) => candidate === code);
  return known && { code: known, message };
}
