// What agents did to the world: the files that they changed, the commands that they ran and the messages that they sent.
import type { Action } from '../../transforms/formats/tool-actions.js';
import { defined } from '../../transforms/json-fields.js';
import { isoTime } from '../../transforms/rules/time.js';
import { actionsExtract, type StoredAction } from '../scan/extracts/actions.js';
import { extractSessions } from '../store/extract-sessions.js';
import { anyOf, partFilter, sessionFilter, timeFilter, type Filters } from '../store/filters.js';
import { conversationId, conversationTitle, countConversations } from '../store/sessions/conversations.js';
import type { Session } from '../store/sessions/session.js';
import type { StoredSession } from '../store/sessions/stored-session.js';
import type { Snapshot } from '../store/store.js';
import { commandsFor, turnFlag, type CommandFor, type CommandLocation } from './commands.js';
import { lastDayUnlessGiven } from './last-day.js';
import { coverageOf, type Coverage } from './query.js';

export interface ActivityOptions extends Filters, CommandLocation {
  /** Only these kinds of action. */
  only?: Action['kind'][] | undefined;
  /** Only the actions that failed. */
  errors?: boolean | undefined;
}

export interface ActivityItem extends Action, Pick<StoredAction, 'tool' | 'turn' | 'outcome' | 'error'> {
  timestamp?: string | undefined;
}

/** The actions of one conversation, in order. */
export interface SessionActivity extends Pick<Session, 'app' | 'agent' | 'title' | 'kind' | 'channel'> {
  sessionId: string;
  /** Only where the session has several. */
  conversation?: number | undefined;
  actions: ActivityItem[];
  /** A shell command that shows the turns in which they were taken. */
  command: string;
}

export interface ActivityReport extends Coverage {
  since: string;
  until?: string | undefined;
  /** In the order of their first actions. */
  sessions: SessionActivity[];
}

export async function reportActivity(snapshot: Snapshot, given: ActivityOptions): Promise<ActivityReport> {
  const options = lastDayUnlessGiven(given);
  const passes = sessionFilter(options);
  const [isInTime, isInScope, isWanted] = [timeFilter(options), partFilter(options), anyOf(options.only)];
  const inScope = snapshot.sessions.filter(({ session }) => passes(session));
  const extracted = await extractSessions(snapshot, inScope, actionsExtract);
  const ids = new Set<string | undefined>(snapshot.sessions.map(({ session }) => session.id));
  const commandFor = commandsFor(snapshot, options);
  const seen = new Set<number>();

  const sessions = extracted.sessions.flatMap(({ stored, own = [], copies }) => {
    // What a fork copied was done by its parent, which the filters may have left out.
    const ownFrom = ids.has(stored.session.parentId) ? (stored.created ?? 0) : 0;
    const actions = [...own, ...copies.flat().map((action) => ({ ...action, turn: 0 }))]
      .filter(({ time, identity }) => isInTime(time) && time! >= ownFrom && seen.size < seen.add(identity).size)
      .filter(({ kind, outcome }) => isWanted(kind) && (!options.errors || outcome === 'failed'))
      .filter(({ isHeartbeat = false, conversation }) => isInScope(stored.session, { isHeartbeat, conversation }))
      .sort((a, b) => a.time! - b.time!);
    return [...new Set(actions.map(({ conversation }) => conversation))].map((conversation) =>
      activityOf(
        stored,
        actions.filter((action) => action.conversation === conversation),
        commandFor,
      ),
    );
  });
  return {
    since: options.since.toISOString(),
    until: options.until?.toISOString(),
    sessions: sessions.sort((a, b) => Date.parse(a.actions[0]!.timestamp!) - Date.parse(b.actions[0]!.timestamp!)),
    // No spend is reported here, so none is missing.
    ...coverageOf({ ...snapshot, gaps: [], problems: [...snapshot.problems, ...extracted.problems] }),
  };
}

export function activityId({ sessionId, conversation }: SessionActivity): string {
  return conversation === undefined ? sessionId : conversationId(sessionId, conversation);
}

function activityOf(stored: StoredSession, actions: StoredAction[], commandFor: CommandFor): SessionActivity {
  const { id, app, agent, kind, channel } = stored.session;
  const { conversation, turn: first } = actions[0]!;
  const last = actions.at(-1)!.turn;
  return defined({
    sessionId: id,
    conversation: countConversations(stored) > 1 ? conversation : undefined,
    app,
    agent,
    title: conversationTitle(stored, conversation),
    kind,
    channel,
    actions: actions.map(itemOf),
    command: commandFor('show', id, last > first && first > 0 ? ['--turn', `${first}-${last}`] : turnFlag(first)),
  });
}

function itemOf({ time, kind, text, channel, to, tool, turn, outcome, error }: StoredAction): ActivityItem {
  return defined({ timestamp: isoTime(time), kind, text, channel, to, tool, turn, outcome, error });
}
