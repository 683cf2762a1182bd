import type { UsageTotals } from '../../transforms/events.js';
import type { Watch } from '../live/watch/subscription.js';
import type { SearchHit, SearchOptions } from '../search/options.js';
import type { ConversationMessage } from '../store/sessions/read-session.js';
import type { Session } from '../store/sessions/session.js';

export interface Capabilities {
  sessions: boolean;
  messages: boolean;
  usage: boolean;
  watch: boolean;
  search: boolean;
}

export interface MessageOptions {
  /** Every message stored, with abandoned branches and what came before a reset. */
  all?: boolean | undefined;
  /** Keeps the base64 `data` of images. */
  imageData?: boolean | undefined;
}

export interface WatchOptions {
  /** Closes the watch. */
  signal?: AbortSignal | undefined;
}

/** What a tool that shows the conversations of several agents needs from each. */
export interface Adapter {
  readonly id: string;
  readonly name: string;
  readonly icon: string;
  /** `global`: its sessions are kept in one place for all projects. */
  readonly watchScope: 'global' | 'project';
  readonly capabilities: Readonly<Capabilities>;
  /** Whether any session belongs to the project. */
  detect(projectRoot: string): Promise<boolean>;
  /** Newest first. Each has the title of the messages that `messages` gives for it. */
  sessions(projectRoot?: string): Promise<Session[]>;
  /** Undefined where there is no such session. */
  session(id: string): Promise<Session | undefined>;
  /** Empty where there is no such session. */
  messages(id: string, options?: MessageOptions): Promise<ConversationMessage[]>;
  /** Undefined where there is no such session. */
  usage(id: string): Promise<UsageTotals | undefined>;
  /** Reports changes to sessions until it is closed. There if `capabilities.watch` is. */
  watch?(projectRoot?: string, options?: WatchOptions): Watch;
  /** Hits as they are found, newest session first. There if `capabilities.search` is. */
  search?(query: string, options?: SearchOptions): AsyncIterable<SearchHit>;
}
