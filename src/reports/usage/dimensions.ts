// The ways in which spend can be grouped.
import type { ModelName } from '../../../transforms/rules/session-facts.js';
import { dayName, isoTime } from '../../../transforms/rules/time.js';
import { conversationId, conversationTitle } from '../../store/sessions/conversations.js';
import { machineOf } from '../../store/sessions/machine.js';
import type { StoredSession } from '../../store/sessions/stored-session.js';
import { mondayOf } from '../time-words.js';
import { BLOCK_MS } from './blocks.js';

/** What is known of a call, as far as grouping goes. */
export interface CallFacts extends ModelName {
  /** On the local calendar, as `Calendar#dayNumber` gives it. */
  day: number | undefined;
  /** As `Calendar#hourNumber` gives it; only where calls are grouped by it. */
  hour?: number | undefined;
  /** When its five-hour window opened; only where calls are grouped by that. */
  block?: number | undefined;
  gitBranch?: string | undefined;
  /** The session that it is counted under. */
  owner: StoredSession;
  isHeartbeat: boolean;
  /** Of the owner, from 1. */
  conversation: number;
}

/** The name of the period that a day lies in. */
export const PERIODS = {
  day: dayName,
  week: (day: number) => dayName(mondayOf(day)),
  month: (day: number) => dayName(day).slice(0, 7),
};

/** Such as `2026-01-05 09:00`. */
const hourName = (hour: number): string => `${dayName(Math.floor(hour / 24))} ${String(hour % 24).padStart(2, '0')}:00`;

export const DIMENSIONS = {
  hour: ({ hour }) => (hour === undefined ? undefined : hourName(hour)),
  block: ({ block }) => isoTime(block),
  day: ({ day }) => (day === undefined ? undefined : PERIODS.day(day)),
  week: ({ day }) => (day === undefined ? undefined : PERIODS.week(day)),
  month: ({ day }) => (day === undefined ? undefined : PERIODS.month(day)),
  model: ({ model }) => model,
  provider: ({ provider }) => provider,
  app: ({ owner }) => owner.label.app,
  machine: ({ owner }) => machineOf(owner),
  agent: ({ owner }) => owner.label.agent,
  session: ({ owner }) => owner.label.id,
  conversation: ({ owner, conversation }) => conversationId(owner.label.id, conversation),
  kind: ({ owner, isHeartbeat }) => (isHeartbeat ? 'heartbeat' : owner.label.kind),
  channel: ({ owner }) => owner.label.channel,
  cron: ({ owner }) => owner.label.cron,
  project: ({ owner }) => owner.label.cwd,
  branch: ({ gitBranch }) => gitBranch,
} satisfies Record<string, (call: CallFacts) => string | undefined>;

export type Dimension = keyof typeof DIMENSIONS;

export const DIMENSION_NAMES = Object.keys(DIMENSIONS) as Dimension[];

/** Rows that stand for a session or a conversation have its title too. */
export function titleField(by: Dimension[], { owner, conversation }: CallFacts): { title?: string | null } {
  if (by.includes('conversation')) return { title: conversationTitle(owner, conversation) ?? null };
  return by.includes('session') ? { title: owner.label.title ?? null } : {};
}

export interface BlockFields {
  /** When the window closes. */
  blockEnd?: string | null;
  isOpen?: boolean;
}

export function blockFields(by: Dimension[], { block }: CallFacts): BlockFields {
  if (!by.includes('block')) return {};
  if (block === undefined) return { blockEnd: null, isOpen: false };
  const [now, end] = [Date.now(), block + BLOCK_MS];
  return { blockEnd: new Date(end).toISOString(), isOpen: block <= now && now < end };
}

/** Each app has windows of its own, so two that open in the same hour are two rows. */
export function withImplied(by: Dimension[]): Dimension[] {
  return by.includes('block') && !by.includes('app') ? by.toSpliced(by.indexOf('block') + 1, 0, 'app') : by;
}

export function isTimeDimension(dimension: Dimension): boolean {
  return dimension === 'hour' || dimension === 'block' || dimension in PERIODS;
}
