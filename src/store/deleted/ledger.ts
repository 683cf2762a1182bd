// The stored list of the calls that one root has lost. Unlike the index, it cannot be rebuilt.
import { readFileSync, rmSync } from 'node:fs';
import { asObject, tryParse } from '../../../transforms/json-fields.js';
import { packNumbers, unpackNumbers } from '../../../transforms/packed-numbers.js';
import type { SessionKind } from '../../apps/app.js';
import { writeAtomically } from '../../disk/atomic-write.js';
import { isGone } from '../../disk/errors.js';
import { waitForLock } from '../../disk/lock.js';
import { CALL_WIDTH, type CallModel } from '../../scan/tables/call-rows.js';
import type { SessionScope } from '../index/provenance.js';

/** The rows are stored as they are, so a change to their columns needs a new version. */
const VERSION = 1;
const LOCK_WAIT = { pollMs: 20, timeoutMs: 2000 };

/** The calls of one session that a source held, and holds no longer. */
export interface DeletedSession extends SessionScope {
  kind: SessionKind;
  /** The source's file or database, and the root that it was listed under. */
  path: string;
  root: string;
  /** Epoch milliseconds. */
  created?: number | undefined;
  updated?: number | undefined;
  models: CallModel[];
  rows: Float64Array;
}

export function readLedger(path: string): DeletedSession[] {
  let text: string;
  try {
    text = readFileSync(path, 'utf8');
  } catch (error) {
    if (isGone(error)) return [];
    throw error;
  }
  const { version, sessions } = asObject(tryParse(text)) ?? {};
  if (typeof version === 'number' && version > VERSION) throw new Error('a newer clawparse wrote it');
  if (version !== VERSION || !Array.isArray(sessions)) throw damaged();
  return sessions.map((stored) => {
    const { id, app, path: source, root, models, rows: packed } = asObject(stored) ?? {};
    if (![id, app, source, root, packed].every((one) => typeof one === 'string') || !Array.isArray(models))
      throw damaged();
    const rows = unpackNumbers(packed as string);
    if (rows.length % CALL_WIDTH !== 0) throw damaged();
    return { ...(stored as object), rows } as DeletedSession;
  });
}

function damaged(): Error {
  return new Error('this list of deleted sessions is damaged. Remove it');
}

/** Changes the list as it now stands, under a lock, so that two runs at once lose nothing. */
export async function changeLedger(
  path: string,
  change: (sessions: DeletedSession[]) => DeletedSession[],
): Promise<void> {
  const lock = await waitForLock(path, LOCK_WAIT);
  if (!lock) throw new Error(`Another clawparse is writing ${path}. Try again.`);
  try {
    const sessions = change(readLedger(path)).map((session) => ({ ...session, rows: packNumbers(session.rows) }));
    if (sessions.length === 0) rmSync(path, { force: true });
    else writeAtomically(path, [`${JSON.stringify({ version: VERSION, sessions })}\n`]);
  } finally {
    lock.release();
  }
}
