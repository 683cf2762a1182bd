// What `check` can find, and what each thing means to the transcript's owner.
import type { FaultCode } from '../../scan/tables/faults.js';

export type FindingCode = FaultCode | 'unreadable' | 'bad-index' | 'damaged-archive';

export interface Finding {
  code: FindingCode;
  /** An error is damage. A warning can also be found in a healthy transcript. */
  severity: 'error' | 'warning';
  /** A file, or a database and the session in it. */
  file: string;
  /** Counts from 1, as do a session's rows in a database. Absent where the whole file is meant. */
  line?: number | undefined;
  sessionId?: string | undefined;
  /** What was found here. */
  message: string;
  /** What such a finding means. */
  meaning: string;
}

const LOST = 'Whatever the line held, tokens and cost included, is missing from every report.';

const MEANINGS: Record<FindingCode, [Finding['severity'], string]> = {
  'invalid-json': ['error', `A write was cut off, or two writers met. ${LOST}`],
  'nul-bytes': ['error', 'The machine stopped before a write reached the disk. Whole records on the line are kept.'],
  'invalid-entry': ['error', `The line is JSON, but no usable entry. ${LOST}`],
  'too-large': ['error', `The record is past what can be read safely. ${LOST}`],
  'too-deep': ['error', `The record is past what can be read safely. ${LOST}`],
  'bad-compression': ['error', 'The archive is cut short or corrupt. What came before this point is kept.'],
  'trajectory-skipped': ['warning', 'A debug trace was joined to the transcript. It is not part of the conversation.'],
  'no-transcript': ['error', 'The file holds no session. Move it away, or restore it from a backup.'],
  'format-error': [
    'error',
    'A format that a plugin added threw an error. What it was reading may be missing from every report.',
  ],
  unreadable: ['error', 'Its sessions are missing from every report.'],
  'bad-index': ['error', 'The transcripts can be read, but their keys, labels and channels are unknown.'],
  'damaged-archive': [
    'error',
    'The rest of the archive is read. If the app still has the log, `clawparse archive` copies it again. If this file is still named after that, restore it from a backup, or delete it.',
  ],
  'missing-header': [
    'error',
    "A transcript should begin with a header, which holds the session's id and folder. A trim in an old release removes it.",
  ],
  'missing-parent': [
    'error',
    'An earlier entry was trimmed or lost. A reader that follows the parents sees nothing before this point.',
  ],
  'orphan-result': [
    'error',
    'The call was trimmed or lost, or was answered twice. A provider can refuse a history with such a result.',
  ],
  'unanswered-call': [
    'warning',
    'The turn was aborted, or is still running. A provider can refuse a history in which a call has no result.',
  ],
  'oversized-line': [
    'warning',
    "Usually an inline image or a huge tool output. It slows loading, and can overflow the model's context.",
  ],
};

export function finding(
  code: FindingCode,
  place: Pick<Finding, 'file' | 'line' | 'sessionId'>,
  message: string,
): Finding {
  const [severity, meaning] = MEANINGS[code];
  return { code, severity, ...place, message, meaning };
}
