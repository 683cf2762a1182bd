import type { DiagnosticEvent } from './events.js';

export const DIAGNOSTIC_CODES = [
  'invalid-json',
  'nul-bytes',
  'invalid-entry',
  'too-large',
  'too-deep',
  'bad-compression',
  'trajectory-skipped',
  'no-transcript',
  'format-error',
] as const;

export type DiagnosticCode = (typeof DIAGNOSTIC_CODES)[number];

/** Receives a fault in the input. Lines count from 1. */
export type Report = (code: DiagnosticCode, line: number, message: string) => void;

/** Whether part of a transcript was lost, as opposed to other input being skipped. */
export function isDamage(code: DiagnosticCode): boolean {
  return code !== 'trajectory-skipped' && code !== 'no-transcript';
}

export function diagnostic(code: DiagnosticCode, line: number, message: string, file?: string): DiagnosticEvent {
  return { type: 'diagnostic', code, line, message, ...(file === undefined ? {} : { file }) };
}
