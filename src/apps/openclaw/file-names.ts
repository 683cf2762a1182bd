// What the name of a file in a sessions folder says about it.
import { stemOfFile } from '../../disk/paths.js';
import type { Role } from '../app.js';
import { plainName } from '../compressed.js';

export interface TranscriptName {
  role: Role;
  /** The name while it was live. */
  liveName: string;
  /** The session's id, for want of a header. */
  id: string;
}

const STAMP = String.raw`\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d`;
const TRANSCRIPT = /^(.+)\.jsonl((?:[.~_ -].*?)??)$/;
const ARCHIVE_SUFFIX = new RegExp(String.raw`^\.(reset|deleted|bak)\.${STAMP}(?:\.\d+)?Z(?:\.[0-9a-f]{32})?$`);
const FORK_PREFIX = new RegExp(String.raw`^${STAMP}(?:-\d+)?Z_`);

const SIDE_STEM = /^\._|\.(?:trajectory|acp-stream)$/;
/** Locks, half-written files, and what other programs keep about a transcript. Any other suffix marks a copy. */
const SIDE_SUFFIX =
  /\.(?:lock|tmp)\b|\.(?:json5?|sw[op]|md|txt|html|csv|log|idx|meta|offset|sha\d+|md5|sqlite|db|zip|tar|tgz|bz2|xz|7z)$/;
/** The copies that are marked before the extension. */
const COPY_STEM = /\.(?:checkpoint\.[^.]+|(?:corrupt|pre-doctor)-.*|(?:bak|backup|old|orig)(?:[.-]\d.*)?)$/;

/** Undefined for side files and anything else that is not read unless named. */
export function readFileName(name: string): TranscriptName | undefined {
  const { 1: fullStem, 2: suffix = '' } = TRANSCRIPT.exec(plainName(name)) ?? ([] as string[]);
  if (fullStem === undefined || SIDE_STEM.test(fullStem) || SIDE_SUFFIX.test(suffix)) return undefined;
  const unmarked = fullStem.replace(COPY_STEM, '');
  // The move to SQLite puts the session's key, which can hold dots, before the name.
  const stem = suffix.includes('.imported-') ? unmarked.slice(unmarked.lastIndexOf('.') + 1) : unmarked;
  return {
    role: stem === fullStem ? roleOf(suffix) : 'copy',
    liveName: `${stem}.jsonl`,
    id: stem.replace(FORK_PREFIX, '').replace(/-topic-[^.]+$/, ''),
  };
}

/** The id to go by until a header gives one, for any file that the user names. */
export function idFromFileName(name: string): string {
  return readFileName(name)?.id ?? stemOfFile(name);
}

/** The id of the Pi session whose sub-agents a folder of this name holds, if it is named as only such a folder is. */
export function idFromFolderName(name: string): string | undefined {
  return FORK_PREFIX.test(name) ? name.replace(FORK_PREFIX, '') : undefined;
}

function roleOf(suffix: string): Role {
  if (suffix === '') return 'live';
  const reason = ARCHIVE_SUFFIX.exec(suffix)?.[1];
  return reason === 'reset' || reason === 'deleted' ? reason : reason === 'bak' ? 'trim' : 'copy';
}
