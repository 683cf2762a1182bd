import { causeOf } from '../disk/errors.js';

/** Something that was found but could not be read whole. */
export interface Problem {
  /**
   * `unreadable` and `damaged` mean that calls may be missing from the totals. `bad-index` costs only keys and
   * labels, and `no-transcript` is a file that only looks like one.
   */
  code: 'unreadable' | 'damaged' | 'bad-index' | 'no-transcript';
  source: string;
  message: string;
}

export function cannotRead(source: string, error: unknown, code: Problem['code'] = 'unreadable'): Problem {
  return { code, source, message: `Cannot be read: ${typeof error === 'string' ? error : causeOf(error)}.` };
}

/** Whether figures read with these problems are exact. */
export function isComplete(problems: Problem[]): boolean {
  return !problems.some(({ code }) => code === 'unreadable' || code === 'damaged');
}

/** Spend that is known to be missing from the totals, though everything could be read. */
export interface Gap {
  /**
   * `unmetered`: replies recorded no tokens. `missing-transcript`: the app's index shows tokens for a session whose
   * transcript is gone. `kept-elsewhere`: another program ran the turns, and its log was not found. `unitemized`: a
   * program's running total has tokens that none of its calls has. `unknown-records`: records that were not understood
   * carry token counts. `lost-parent`: a fork copied calls that count only in its parent's log, which is gone.
   * `partial-usage`: calls recorded only some of their tokens. `deleted`: calls were indexed, and no source holds them now.
   */
  code:
    | 'unmetered'
    | 'missing-transcript'
    | 'kept-elsewhere'
    | 'unitemized'
    | 'unknown-records'
    | 'lost-parent'
    | 'partial-usage'
    | 'deleted';
  message: string;
  sessionId?: string | undefined;
  /** For a session that is gone, where they are known: whose it was, and when it was last active. */
  app?: string | undefined;
  agent?: string | undefined;
  updatedAt?: string | undefined;
  /** For `deleted`: what the report lacks, as its totals would have it. `unitemized` has only `totalTokens`. */
  calls?: number | undefined;
  totalTokens?: number | undefined;
  cost?: number | undefined;
  unpricedCalls?: number | undefined;
  estimatedCost?: number | undefined;
  estimatedCalls?: number | undefined;
  totalCost?: number | undefined;
}

export function unmeteredGap(sessionId: string, replies: number): Gap {
  return {
    code: 'unmetered',
    message: `${replies === 1 ? '1 reply' : `${replies} replies`} recorded no tokens.`,
    sessionId,
  };
}
