// What the name of a file in a sessions folder says about it.
import { stemOfFile } from '../../disk/paths.js';
import type { Role } from '../app.js';

export interface TranscriptName {
  role: Role;
  /** The name while it was live. */
  liveName: string;
  /** The session's id, for want of a header. */
  id: string;
}

const STAMP = String.raw`\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d`;
const TRANSCRIPT = new RegExp(
  String.raw`^(.+)\.jsonl(?:\.(reset|deleted|bak)\.${STAMP}(?:\.\d+)?Z(?:\.[0-9a-f]{32})?)?(?:\.zst|\.gz)?$`,
);
const FORK_PREFIX = new RegExp(String.raw`^${STAMP}(?:-\d+)?Z_`);
const SIDE_FILE = /^\._|\.trajectory$|\.checkpoint\.[^.]+$|\.acp-stream$|\.(?:corrupt|pre-doctor)-/;

/** Undefined for side files, backups and anything else that is not read unless named. */
export function readFileName(name: string): TranscriptName | undefined {
  const [, stem, suffix] = TRANSCRIPT.exec(name) ?? [];
  if (stem === undefined || SIDE_FILE.test(stem)) return undefined;
  return {
    role: suffix === 'bak' ? 'trim' : ((suffix as Role | undefined) ?? 'live'),
    liveName: `${stem}.jsonl`,
    id: stem.replace(FORK_PREFIX, '').replace(/-topic-[^.]+$/, ''),
  };
}

/** The id to go by until a header gives one, for any file that the user names. */
export function idFromFileName(name: string): string {
  return readFileName(name)?.id ?? stemOfFile(name);
}
