// Puts a session together from its transcript and from OpenClaw's index.
import type { UsageTotals } from '../../../transforms/events.js';
import { defined } from '../../../transforms/json-fields.js';
import { titleOf, type SessionFacts } from '../../../transforms/rules/session-facts.js';
import { isoTime } from '../../../transforms/rules/time.js';
import { primaryModel, sumTotals } from '../../../transforms/rules/usage.js';
import type { IndexEntry } from '../../apps/openclaw/index-entry.js';
import { kindOfSession, readKey, type SessionKind } from '../../apps/openclaw/session-key.js';
import type { Source } from '../../sources/source.js';
import type { SessionUsage } from '../usage/session-usage.js';
import type { Copies } from './copies.js';

export interface Session {
  /** Unique in a store. Where two sessions share an id, the later one has `~` and a suffix after it. */
  id: string;
  key?: string | undefined;
  agent?: string | undefined;
  title?: string | undefined;
  kind: SessionKind;
  channel?: string | undefined;
  /** The cron job's name, or else its id. */
  cron?: string | undefined;
  cwd?: string | undefined;
  createdAt?: string | undefined;
  updatedAt?: string | undefined;
  durationMs: number;
  /** Reset, deleted or archived, as opposed to active. */
  archived: boolean;
  /** User and assistant messages. */
  messages: number;
  /** The calls credited to it: a copy of a call in a later session is not counted again. */
  usage: UsageTotals;
  primaryModel?: string | undefined;
  /** The session that spawned it, or that it was forked from. */
  parentId?: string | undefined;
  parentKey?: string | undefined;
  source: Source;
}

const CRON_LABEL = /^(?:Cron|Automation): /;

/** When the session began: a fork's copied entries are older than that. */
export function startOf(copies: Copies): number | undefined {
  const header = copies.find(({ session }) => session.facts.started !== undefined);
  if (header) return header.session.facts.started;
  const first = Math.min(...copies.map(({ session }) => session.first ?? Infinity));
  return first === Infinity ? undefined : first;
}

export function entryOf(copies: Copies): IndexEntry | undefined {
  return copies.find(({ transcript, ordinal }) => transcript.entry && ordinal === 0)?.transcript.entry;
}

export function describeSession(
  copies: Copies,
  id: string,
  started: number | undefined,
  sessionUsage: SessionUsage,
): Session {
  const models = sessionUsage.byModel();
  const [{ transcript, session }] = copies;
  const facts = factsOf(copies);
  const entry = entryOf(copies);
  const key = readKey(entry?.key);
  const kind = kindOfSession(entry?.key, facts.openedBy);
  const cronName = kind === 'cron' ? cronNameOf(facts, entry) : undefined;
  return defined({
    id,
    key: entry?.key,
    agent: transcript.agent ?? key.agent,
    title: givenName(copies, entry) ?? facts.name ?? cronName ?? titleOf(facts, entry?.parentId ? true : undefined),
    kind,
    channel: key.channel ?? entry?.channel ?? facts.channel,
    cron: cronName ?? key.cronId,
    cwd: facts.cwd,
    createdAt: isoTime(started),
    updatedAt: isoTime(session.last),
    durationMs: Math.max(0, (session.last ?? 0) - (started ?? 0)),
    archived: transcript.role !== 'live' || entry?.isArchived === true,
    messages: session.messages,
    usage: sumTotals(models.map(({ totals }) => totals)),
    primaryModel:
      primaryModel(models.map(({ name, totals }) => ({ model: name.model, calls: totals.calls }))) ?? session.lastModel,
    parentKey: entry?.parentKey,
    source: transcript.source,
  });
}

/** For a session in which no one typed anything, such as the successor of a compacted one. */
export function fallbackTitle(copies: Copies, parent: Session | undefined): string | undefined {
  const entry = entryOf(copies);
  return parent?.title ?? entry?.displayName ?? readKey(entry?.key).rest;
}

/** Whether the session's key still points at it. */
export function isCurrentOfKey(copies: Copies): boolean {
  const [{ transcript }] = copies;
  const entry = entryOf(copies);
  return transcript.role === 'live' && (entry?.sessionId === transcript.id || entry?.fileName !== undefined);
}

/** A trim takes the opening prompt, and in some releases the header, but its copy still has them. */
function factsOf(copies: Copies): SessionFacts {
  const { facts } = copies[0].session;
  const before = copies.find(({ transcript }) => transcript.role === 'trim')?.session.facts;
  return before ? { ...defined(facts), ...defined(before), name: facts.name ?? before.name } : facts;
}

/** A label belongs to the key, so it does not name the sessions that the key has left behind. */
function givenName(copies: Copies, entry: IndexEntry | undefined): string | undefined {
  return entry?.label !== undefined && !CRON_LABEL.test(entry.label) && isCurrentOfKey(copies)
    ? entry.label
    : undefined;
}

function cronNameOf(facts: SessionFacts, entry: IndexEntry | undefined): string | undefined {
  return facts.openedBy === 'cron' ? titleOf({ ...facts, name: undefined }) : entry?.label?.replace(CRON_LABEL, '');
}
