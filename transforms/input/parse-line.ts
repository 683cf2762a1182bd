import type { Report } from '../diagnostics.js';
import { isObject, tryParse, type JsonObject } from '../json-fields.js';
import { isTooDeep, MAX_DEPTH } from '../limits.js';
import { TOO_DEEP } from './record-builder.js';
import { recordsAtEnd, recordsAtStart, skipSeparators } from './salvage.js';

export interface RecordSink {
  record(record: JsonObject, line: number): void;
  report: Report;
}

// oxlint-disable-next-line no-control-regex
const NUL_RUN = /\0+/;

/** Gives every good record in a line, and one report for its damage. */
export function parseLine(text: string, line: number, sink: RecordSink): void {
  const whole = parseRecord(text);
  if (whole) return sink.record(whole, line);

  const parts = text.split(NUL_RUN);
  let isReported = parts.length > 1;
  if (isReported)
    sink.report('nul-bytes', line, 'The line holds NUL bytes, which a crash during a write leaves behind.');
  for (const part of parts) {
    const first = recordsAtStart(part);
    const rest = part.slice(first.boundary);
    const last = recordsAtEnd(rest);
    for (const record of first.texts) deliver(record, line, sink);
    if (!isReported && skipSeparators(rest, 0) < last.boundary) {
      sink.report('invalid-json', line, describeDamage(rest));
      isReported = true;
    }
    for (const record of last.texts) deliver(record, line, sink);
  }
}

/** Undefined unless the text is one good record. */
function parseRecord(text: string): JsonObject | undefined {
  // A failed parse throws, which is slow, so plain text is not tried.
  const value = text.startsWith('{') ? tryParse(text) : undefined;
  return isObject(value) && !nestsTooDeep(value, text) ? value : undefined;
}

function deliver(text: string, line: number, sink: RecordSink): void {
  const record = JSON.parse(text) as JsonObject;
  if (nestsTooDeep(record, text)) sink.report('too-deep', line, TOO_DEEP);
  else sink.record(record, line);
}

function nestsTooDeep(record: JsonObject, text: string): boolean {
  return text.length > 2 * MAX_DEPTH && isTooDeep(record);
}

function describeDamage(text: string): string {
  if (!text.startsWith('{')) return 'The line is not a JSON object, and was skipped.';
  return 'The record is cut short or is not valid JSON, and was skipped.';
}
