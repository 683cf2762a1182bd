// A digest is all that listing and totals need of a transcript. It holds no message text beyond titles.
import type { ServedBy, SessionFacts } from '../../transforms/rules/session-facts.js';
import type { PackedSum } from './call-sums.js';
import type { NativeLinks } from './native-links.js';

/** The stretch of a session between resets. */
export interface ConversationDigest {
  /** From its own first prompt. */
  title: string | undefined;
  /** The earliest and latest time of an entry. */
  first: number | undefined;
  last: number | undefined;
  messages: number;
}

export interface SessionDigest extends NativeLinks {
  facts: SessionFacts;
  first: number | undefined;
  last: number | undefined;
  messages: number;
  /** Only where there was a reset. */
  conversations?: ConversationDigest[] | undefined;
  /** The model of the last real reply. */
  lastModel: string | undefined;
  /** Its calls run from this row to the next session's first. */
  firstCall: number;
  sums: PackedSum[];
}

export interface Digest {
  /** One, unless files were joined. None where the source holds no transcript. */
  sessions: SessionDigest[];
  models: ServedBy[];
  /** From the index, these may be read from disk only now. */
  readonly calls: Float64Array;
  /** One for each call, by which repeats are found. */
  hashes: Uint32Array;
  /** How many lines were lost, and the first of them. */
  damage?: { count: number; line: number; message: string } | undefined;
}
