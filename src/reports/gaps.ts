// Each kind of gap: which reports it affects, and how it is said.
import type { Gap } from '../sources/problems.js';

/** What a report is about: tokens and cost, or what was said and done. */
export type Subject = 'spend' | 'content';

interface GapKind {
  affects: Subject[];
  /** What is missing, given such as `2 sessions` and `1,200 tokens`. */
  what: (sessions: string, tokens: string) => string;
  advice: string;
}

const SPEND: Subject[] = ['spend'];
const BOTH: Subject[] = ['spend', 'content'];
const SEE_BILL = "Your provider's bill has the full figure.";
const ARCHIVE = 'Run `clawparse archive` daily to keep logs';

/** In the order in which they are shown. */
export const GAP_KINDS: Record<Gap['code'], GapKind> = {
  deleted: {
    affects: BOTH,
    what: (sessions) => `Logs of ${sessions} were deleted`,
    advice: `${ARCHIVE}, or \`clawparse forget\` to drop this note.`,
  },
  'missing-transcript': {
    affects: BOTH,
    what: (sessions) => `The app lists ${sessions} whose log is gone`,
    advice: `${ARCHIVE}.`,
  },
  'kept-elsewhere': {
    affects: BOTH,
    what: (sessions) => `Another app ran turns of ${sessions}, and its log was not found`,
    advice: "If you have that app's folder, give both folders with --dir.",
  },
  'lost-parent': {
    affects: SPEND,
    what: (sessions) => `${sessions} began as a copy of a log that is gone, whose calls are left out`,
    advice: `${ARCHIVE}.`,
  },
  'unknown-records': {
    affects: SPEND,
    what: (sessions) => `Records with token counts were not understood in ${sessions}`,
    advice: '`clawparse check` lists them, and a newer clawparse may read them.',
  },
  unmetered: {
    affects: SPEND,
    what: (sessions) => `The app logged no tokens for some replies in ${sessions}`,
    advice: SEE_BILL,
  },
  'partial-usage': {
    affects: SPEND,
    what: (sessions) => `The app logged only some of the tokens in ${sessions}`,
    advice: SEE_BILL,
  },
  unitemized: {
    affects: SPEND,
    what: (sessions, tokens) => `In ${sessions}, the app counted ${tokens} more than its logged calls have`,
    advice: SEE_BILL,
  },
};
