// What a tail knows of each source and session.
import type { FusedState } from '../../../transforms/define-stage.js';
import type { TranscriptEvent } from '../../../transforms/events.js';
import type { PromptOrigin } from '../../../transforms/rules/prompt.js';
import type { ReaderState } from '../../../transforms/state-schemas.js';
import type { SessionIdentity } from '../../parts/session-ref.js';

export interface SourceState {
  /** The source's stamp when it was last read to its end. */
  stamp?: string | undefined;
  cursor?: object | undefined;
  /** The reader's state at the cursor. */
  reader?: ReaderState | undefined;
  /** The session at the cursor. */
  session?: SessionIdentity | undefined;
  /** The session that the source began with, should a rewrite cost it its header. */
  firstSession?: SessionIdentity | undefined;
  /** Only ids were taken from it, so the stages have yet to see what it held. */
  hasOnlyIds?: boolean | undefined;
  /** Its format may hold events back, so it is read once more once it has long been idle. */
  isHolding?: boolean | undefined;
}

export interface FeedState {
  session: SessionIdentity;
  /** The hashed identities of the entries that need no delivery, packed. */
  delivered: string;
  /** What `packStages` gives. */
  stages?: string | undefined;
  openedBy?: PromptOrigin | undefined;
  isBehind?: boolean | undefined;
  /** Since when no source has held the session. */
  goneSince?: number | undefined;
  /** From version 1, which took all sessions with one id for the same: it stands for those that began by this time. */
  standsForUntil?: number | undefined;
  /** From version 1, whose stages kept what tells a repeat only for replies with tokens. */
  lacksRepeats?: boolean | undefined;
}

export interface TailState {
  /** By source name. */
  sources: [string, SourceState][];
  sessions: FeedState[];
  /** The state of the user's stages, and the events that they gave which were not yet taken. */
  stages?: FusedState | undefined;
  pending?: TranscriptEvent[] | undefined;
}
