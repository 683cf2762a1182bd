// A native log is a session of Claude Code or Codex, seen as something that OpenClaw may have run.
import { Call } from '../../scan/call-rows.js';
import { namedParentOf, type Copies, type Part } from '../sessions/copies.js';

export interface NativeLog {
  id: string;
  copies: Copies;
  /** The session that started or forked it. */
  parentId: string | undefined;
  isSubagent: boolean;
  first: number;
  last: number;
}

export function nativeLogOf(copies: Copies): NativeLog {
  const [{ id, session, transcript }] = copies;
  return {
    id,
    copies,
    parentId: namedParentOf(copies),
    isSubagent: transcript.info?.kind === 'subagent' || session.facts.openedBy === 'subagent',
    first: Math.min(...copies.map((part) => part.session.first ?? Infinity)),
    last: Math.max(...copies.map((part) => part.session.last ?? 0)),
  };
}

/** Each row of a part, in a single object that is reused. */
export function* rowsOf({ digest, session, endCall }: Part): Generator<[call: Call, row: number]> {
  const call = new Call();
  for (let row = session.firstCall; row < endCall; row++) yield [call.read(digest.calls, row), row];
}
