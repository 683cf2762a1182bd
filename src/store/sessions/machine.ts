import { thisMachine } from '../../disk/machine-name.js';
import type { StoredSession } from './stored-session.js';

/** The machine that a session is from: the one that archived it, or else this one. */
export function machineOf({ copies }: StoredSession, ownName?: string): string {
  return copies[0].transcript.machine ?? ownName ?? thisMachine();
}
