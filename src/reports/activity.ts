// What agents did to the world: the files that they changed, the commands that they ran and the messages that they sent.
import type { ToolResultEvent, ToolUseBlock } from '../../transforms/events.js';
import { actionsOf, type Action } from '../../transforms/formats/tool-actions.js';
import { defined } from '../../transforms/json-fields.js';
import { clip } from '../../transforms/rules/clip.js';
import { contentText } from '../../transforms/rules/content.js';
import { isoTime } from '../../transforms/rules/time.js';
import { TOOL_COLUMNS, TOOL_FLAGS, TOOL_OUTCOMES, TOOL_WIDTH } from '../scan/tables/columns.js';
import { anyOf, partFilter, scopeFilter, sessionsPassing, timeFilter, type Filters } from '../store/filters.js';
import { groupBy } from '../../transforms/group-by.js';
import { creditTools, REPEAT, type PartTools, type ToolRow } from '../store/ownership/tool-calls.js';
import { SessionTurns } from '../store/ownership/turns.js';
import { replay, wantCall } from '../store/replay.js';
import { conversationId, conversationTitle, countConversations } from '../store/sessions/conversations.js';
import type { Session } from '../store/sessions/session.js';

import type { Snapshot } from '../store/store.js';
import { commandsFor, turnFlag, type CommandFor, type CommandLocation } from './commands.js';
import { lastDayUnlessGiven } from './last-day.js';
import { coverageAbout, type Coverage } from './query.js';
import { failedTurnsIn, type FailedTurn } from './turns/failed-turns.js';

export interface ActivityOptions extends Filters, CommandLocation {
  /** Only these kinds of action. */
  only?: Action['kind'][] | undefined;
  /** Only the actions that failed. */
  errors?: boolean | undefined;
}

export interface ActivityItem extends Action {
  timestamp?: string | undefined;
  tool: string;
  turn: number;
  outcome: 'ok' | 'failed' | 'unanswered';
  error?: string | undefined;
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
  /** The turns that failed before any reply, and so did nothing. Absent if there are none, or with `only`. */
  failedTurns?: FailedTurn[];
}

/** A tool call that may have acted. Its actions are known once its arguments have been read. */
interface Candidate extends ToolRow {
  time: number;
  turn: number;
  conversation: number;
  outcome: ActivityItem['outcome'];
  actions: ActivityItem[];
}

const OUTCOME_NAMES = Object.keys(TOOL_OUTCOMES) as ActivityItem['outcome'][];
const TEXT_LENGTHS = { file: 400, command: 400, message: 2000 };
const NAME_LENGTH = 100;
const ERROR_LENGTH = 160;

export async function reportActivity(snapshot: Snapshot, given: ActivityOptions): Promise<ActivityReport> {
  const options = lastDayUnlessGiven(given);
  const [isInScope, isWanted] = [scopeFilter(options), anyOf(options.only)];
  // Copies are merged before the other filters apply, since those may leave out the parent of a fork.
  const parts = creditTools(sessionsPassing(snapshot.sessions, { since: options.since, until: options.until }));
  const candidates = parts
    .filter(({ stored }) => isInScope(stored.session))
    .flatMap((tools) => candidatesIn(tools, options));
  const problems = await replay(
    candidates.map((one) =>
      wantCall(one, one.outcome === 'failed', (call, result) => {
        one.actions = itemsOf(one, call, result).filter(({ kind }) => isWanted(kind));
      }),
    ),
  );

  const byConversation = groupBy(
    candidates.filter(({ actions }) => actions.length > 0),
    ({ tools, conversation }) => [conversationId(tools.stored.session.id, conversation)],
  );
  const commandFor = commandsFor(snapshot, options);
  const sessions = [...byConversation.values()].map((own) =>
    activityOf(
      own.sort((a, b) => a.time - b.time),
      commandFor,
    ),
  );
  const failedTurns = options.only?.length ? [] : failedTurnsIn(snapshot.sessions, options, commandFor);
  return {
    since: options.since.toISOString(),
    until: options.until?.toISOString(),
    sessions: sessions.sort((a, b) => Date.parse(a.actions[0]!.timestamp!) - Date.parse(b.actions[0]!.timestamp!)),
    ...(failedTurns.length > 0 && { failedTurns }),
    ...coverageAbout('content', { ...snapshot, problems: [...snapshot.problems, ...problems] }, options),
  };
}

export function activityId({ sessionId, conversation }: SessionActivity): string {
  return conversation === undefined ? sessionId : conversationId(sessionId, conversation);
}

function candidatesIn(tools: PartTools, options: ActivityOptions): Candidate[] {
  const { stored, part, numbers } = tools;
  const [isInTime, isInScope] = [timeFilter(options), partFilter(options)];
  const candidates: Candidate[] = [];
  let turns: SessionTurns | undefined;
  for (let at = 0; at < numbers.length; at += TOOL_WIDTH) {
    const [time, outcome] = [numbers[at + TOOL_COLUMNS.time]!, numbers[at + TOOL_COLUMNS.outcome]!];
    if (numbers[at + TOOL_COLUMNS.flags] !== TOOL_FLAGS.mayAct || outcome === REPEAT || !isInTime(time || undefined))
      continue;
    if (options.errors && outcome !== TOOL_OUTCOMES.failed) continue;
    const row = (turns ??= new SessionTurns(stored)).turnOf(part, numbers[at + TOOL_COLUMNS.turn]!, time);
    const { conversation = 1, isHeartbeat = false, number = 0 } = row ?? {};
    if (!isInScope(stored.session, { isHeartbeat, conversation })) continue;
    const turn = turns.isListed(part) || part.ref.isNative ? number : 0;
    candidates.push({ tools, at, time, turn, conversation, outcome: OUTCOME_NAMES[outcome]!, actions: [] });
  }
  return candidates;
}

function activityOf(calls: Candidate[], commandFor: CommandFor): SessionActivity {
  const { stored } = calls[0]!.tools;
  const { id, app, agent, kind, channel } = stored.session;
  const { conversation, turn: first } = calls[0]!;
  const last = calls.at(-1)!.turn;
  return defined({
    sessionId: id,
    conversation: countConversations(stored) > 1 ? conversation : undefined,
    app,
    agent,
    title: conversationTitle(stored, conversation),
    kind,
    channel,
    actions: calls.flatMap(({ actions }) => actions),
    command: commandFor('show', id, last > first && first > 0 ? ['--turn', `${first}-${last}`] : turnFlag(first)),
  });
}

function itemsOf(
  { time, turn, outcome }: Candidate,
  call: ToolUseBlock,
  result: ToolResultEvent | undefined,
): ActivityItem[] {
  const error = result && clip(contentText(result.blocks), ERROR_LENGTH);
  return actionsOf(call).map(({ kind, text, channel, to }) => {
    const names = { channel: channel && clip(channel, NAME_LENGTH), to: to && clip(to, NAME_LENGTH) };
    return defined({
      timestamp: isoTime(time),
      kind,
      text: clip(text, TEXT_LENGTHS[kind]),
      ...names,
      tool: call.name,
      turn,
      outcome,
      error,
    });
  });
}
