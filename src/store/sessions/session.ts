// Puts a session together from its transcript and from its app's index.
import type { UsageTotals } from '../../../transforms/events.js';
import { defined } from '../../../transforms/json-fields.js';
import { titleOf, type SessionFacts } from '../../../transforms/rules/session-facts.js';
import { isoTime } from '../../../transforms/rules/time.js';
import { primaryModel, sumTotals } from '../../../transforms/rules/usage.js';
import { kindOfSession, type SessionInfo, type SessionKind } from '../../apps/app.js';
import type { Source } from '../../sources/source.js';
import type { SessionUsage } from '../ownership/session-usage.js';
import { continuationsOf, endOf, sessionInfoOf, type Copies, type Part } from '../../parts/copies.js';

export interface Session {
  /** Unique in a store. Where two sessions share an id, the later one has `~` and a suffix after it. */
  id: string;
  /** The id of the app that keeps it, such as `openclaw`. */
  app?: string | undefined;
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
  /** How many stretches between resets it holds. */
  conversations?: number | undefined;
  /** The calls credited to it: a copy of a call in a later session is not counted again. */
  usage: UsageTotals;
  primaryModel?: string | undefined;
  /** The session that spawned it, or that it was forked from. */
  parentId?: string | undefined;
  parentKey?: string | undefined;
  source: Source;
}

/** A session of a store. One from a user's own adapter may lack `totalCost`. */
export type CountedSession = Session & { usage: { totalCost: number } };

/** What names a session and places it among the others. */
export type Label = Pick<
  Session,
  'id' | 'app' | 'key' | 'agent' | 'title' | 'kind' | 'channel' | 'cron' | 'cwd' | 'parentKey' | 'parentId'
>;

export interface Dated {
  copies: Copies;
  /** What `startOf` gave. */
  created: number | undefined;
}

/** Without what it has from its parent. */
export function labelSession(copies: Copies, id: string): Label {
  const facts = factsOf(copies);
  const info = sessionInfoOf(copies) ?? {};
  const kind = kindOfSession(info, facts.openedBy);
  const cronName = kind === 'cron' ? cronNameOf(facts, info) : undefined;
  return {
    id,
    app: copies[0].transcript.app.id,
    key: info.key,
    agent: copies[0].transcript.agent ?? info.agent,
    title: info.title ?? facts.name ?? cronName ?? titleOf(facts, info.parentId ? true : undefined),
    kind,
    channel: info.channel ?? facts.channel,
    cron: cronName ?? info.cronId,
    cwd: facts.cwd ?? info.cwd,
    parentKey: info.parentKey,
    parentId: undefined,
  };
}

export function describeSession(
  { copies, created: started, usage }: Dated & { usage: SessionUsage },
  label: Label,
): CountedSession {
  const models = usage.byModel();
  const { transcript, session } = copies[0];
  const { id, app, key, agent, title, kind, channel, cron, cwd, parentKey, parentId } = label;
  return defined({
    id,
    app,
    key,
    agent,
    title,
    kind,
    channel,
    cron,
    cwd,
    createdAt: isoTime(started),
    updatedAt: isoTime(endOf(copies)),
    durationMs: Math.max(0, (endOf(copies) ?? 0) - (started ?? 0)),
    archived: transcript.role !== 'live' || sessionInfoOf(copies)?.isArchived === true,
    messages: continuationsOf(copies).reduce((sum, part) => sum + part.session.messages, session.messages),
    conversations: session.conversations?.length ?? 1,
    usage: sumTotals(models.map(({ totals }) => totals)),
    primaryModel:
      primaryModel(models.map(({ name, totals }) => ({ model: name.model, calls: totals.calls }))) ?? session.lastModel,
    parentKey,
    source: transcript.source,
    parentId,
  });
}

/** For a session in which no one typed anything, such as the successor of a compacted one. */
export function fallbackTitle(copies: Copies, parent: Label | undefined): string | undefined {
  return parent?.title ?? sessionInfoOf(copies)?.fallbackTitle;
}

/** A trim takes the opening prompt, and in some releases the header, but its copy or an archive's still has them. */
function factsOf(copies: Copies): SessionFacts {
  const { facts } = copies[0].session;
  const before = (copies.find(({ transcript }) => transcript.role === 'trim') ?? firstArchived(copies))?.session.facts;
  return before ? { ...defined(facts), ...defined(before), name: facts.name ?? before.name } : facts;
}

function firstArchived(copies: Copies): Part | undefined {
  if (copies.length === 1) return undefined;
  return copies
    .filter(
      ({ transcript: { archived, role, continues }, ref }) =>
        archived && role !== 'copy' && !continues && !ref.isNative,
    )
    .sort((a, b) => a.transcript.archived!.time - b.transcript.archived!.time)[0];
}

function cronNameOf(facts: SessionFacts, info: SessionInfo): string | undefined {
  return facts.openedBy === 'cron' ? titleOf({ ...facts, name: undefined }) : info.cronName;
}
