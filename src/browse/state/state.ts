// What the view shows, and everything that can change it. States are never mutated.
import type { Explanation } from '../../reports/explain/explain.js';
import type { SessionOrder } from '../../reports/sessions.js';
import type { Turn } from '../../reports/turns/turn-details.js';
import type { SearchHit } from '../../search/options.js';
import type { Conversation, Listed, Listing } from '../data/collection.js';
import type { Item, Transcript } from '../data/transcript.js';
import type { Job } from './jobs.js';

export interface Size {
  columns: number;
  rows: number;
}

/** A line of the list: a session, one of its conversations, a search hit in it, or a cron job. */
export interface Row {
  key: string;
  listed: Listed;
  depth: number;
  conversation?: Conversation | undefined;
  hit?: SearchHit | undefined;
  /** `listed` is then its latest run. */
  job?: Job | undefined;
  /** Absent where it has no conversations, sub-agents or runs. */
  isExpanded?: boolean | undefined;
}

/** A selection among lines that scroll. */
export interface Cursor {
  selected: number;
  top: number;
}

export interface Filters {
  inProject: boolean;
  app?: string | undefined;
  agent?: string | undefined;
  kind?: string | undefined;
}

export interface Search {
  query: string;
  isTyping: boolean;
  /** By the key of their session. */
  hits: ReadonlyMap<string, SearchHit[]>;
  progress: 'searching' | 'done' | 'stopped';
}

/** A line of an item. `at` counts the items shown. */
export interface Position {
  at: number;
  line: number;
}

/** One of these, for the view that asked for it. */
export interface Report {
  turns?: Turn[];
  explanation?: Explanation;
  failure?: string;
}

/** The pane that shows a session. */
export interface Reader {
  row: Row;
  view: 'messages' | 'turns' | 'explain';
  report?: Report | undefined;
  reportCursor: Cursor;
  transcript?: Transcript | undefined;
  entriesRead: number;
  failure?: string | undefined;
  /** The numbers of the items shown. */
  items: Int32Array;
  selected: number;
  top: Position;
  /** It stays at the end as messages come. */
  follows: boolean;
  withAbandoned: boolean;
  unfoldsAll: boolean;
  /** The items that are not as `unfoldsAll` says. */
  toggled: ReadonlySet<number>;
}

export interface State {
  size: Size;
  now: number;
  /** The folder that `p` narrows the list to. */
  project: string;
  /** By collection. One that is yet to be read is undefined. */
  listings: ReadonlyMap<string, Listing | undefined>;
  /** The share of a first read that is done. */
  progress?: number | undefined;
  filters: Filters;
  sort: SessionOrder;
  search: Search;
  expanded: ReadonlySet<string>;
  rows: Row[];
  list: Cursor;
  focus: 'list' | 'reader';
  reader?: Reader | undefined;
  /** Covers the panes. */
  page?: { name: 'help' | 'problems'; top: number } | undefined;
  isChoosingFormat: boolean;
  /** In the status bar until the next key. */
  notice?: string | undefined;
}

export type Input =
  | { type: 'key'; name: string; isCharacter: boolean }
  | { type: 'mouse'; action: 'up' | 'down' | 'click'; column: number; row: number }
  | { type: 'resize'; size: Size };

export type Action =
  | Input
  | { type: 'tick'; now: number }
  | { type: 'notice'; text: string }
  | { type: 'progress'; share: number }
  | { type: 'listing'; collection: string; listing: Listing }
  | { type: 'hits'; hits: [key: string, hit: SearchHit][]; progress: Search['progress'] }
  | { type: 'reading'; entries: number }
  | { type: 'read'; transcript: Transcript }
  | { type: 'report'; report: Report }
  | { type: 'unreadable'; cause: string };

/** What a key asks of the world outside. */
export type Effect =
  | { type: 'quit' | 'suspend' | 'redraw' }
  | { type: 'copy-command'; command: string }
  | { type: 'copy'; listed: Listed; item: Item; redacts: boolean }
  | { type: 'save'; listed: Listed; conversation: number | undefined; format: 'markdown' | 'html'; redacts: boolean };

/** All that the state needs to know of the drawing. */
export interface Measures {
  heightOf(state: State, reader: Reader, at: number): number;
  /** The line of an item that holds its first match. */
  matchIn(state: State, reader: Reader, at: number): number;
  reportHeight(state: State, reader: Reader): number;
  pageHeight(state: State): number;
}

export const NO_SEARCH: Search = { query: '', isTyping: false, hits: new Map(), progress: 'done' };

export function initialState(start: Pick<State, 'size' | 'now' | 'project' | 'sort'>, collections: string[]): State {
  return {
    ...start,
    listings: new Map(collections.map((name) => [name, undefined])),
    filters: { inProject: false },
    search: NO_SEARCH,
    expanded: new Set(),
    rows: [],
    list: { selected: 0, top: 0 },
    focus: 'list',
    isChoosingFormat: false,
  };
}

export function listingOf({ listings }: State): Listing {
  const all = [...listings.values()].filter((listing) => listing !== undefined);
  if (all.length === 1) return all[0]!;
  return {
    sessions: all.flatMap(({ sessions }) => sessions),
    problems: all.flatMap(({ problems }) => problems),
    searched: all.flatMap(({ searched }) => searched),
  };
}

export function isLoading({ listings }: State): boolean {
  return [...listings.values()].includes(undefined);
}

export function alertsOf({ listed, conversation, job }: Row): Listed['alerts'] {
  if (job) return job.runs.flatMap(({ alerts }) => alerts);
  const { createdAt = '', updatedAt = '' } = conversation ?? {};
  return listed.alerts.filter(
    ({ timestamp = '' }) => !conversation || (timestamp >= createdAt && timestamp <= updatedAt),
  );
}

export function isUnfolded({ items, toggled, unfoldsAll }: Reader, at: number): boolean {
  return toggled.has(items[at]!) !== unfoldsAll;
}

/** Where a session has several, the one that holds the selected message: the others may be private. */
export function conversationInView({ row, transcript, items, selected }: Reader): number | undefined {
  const last = row.listed.conversations.at(-1)?.number;
  if (row.conversation || last === undefined) return row.conversation?.number;
  const number = items[selected];
  return !transcript || transcript.isOnlyEnd || number === undefined
    ? last
    : Math.min(last, transcript.conversationOf(number));
}

export function toggle<Value>(set: ReadonlySet<Value>, value: Value): Set<Value> {
  const toggled = new Set(set);
  if (!toggled.delete(value)) toggled.add(value);
  return toggled;
}
