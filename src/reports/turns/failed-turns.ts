// The turns that failed before a model gave any reply, and so left no call or action to be found by.
import { defined } from '../../../transforms/json-fields.js';
import { TURN_OUTCOMES } from '../../../transforms/rules/turn-codes.js';
import { TURN_COLUMNS, TURN_WIDTH } from '../../scan/tables/columns.js';
import { sessionsPassing, type Filters } from '../../store/filters.js';
import { conversationTitle } from '../../store/sessions/conversations.js';
import type { Part } from '../../parts/copies.js';
import type { StoredSession } from '../../store/sessions/stored-session.js';
import { turnFlag, type CommandFor } from '../commands.js';
import { detailsOf } from './turn-details.js';
import { turnFilter, turnsOf } from './turns.js';

export interface FailedTurn {
  sessionId: string;
  title?: string | undefined;
  turn: number;
  timestamp?: string | undefined;
  error?: string | undefined;
  /** A shell command that shows it. */
  command: string;
}

const ERROR = TURN_OUTCOMES.indexOf('error');

/** Oldest first. */
export function failedTurnsIn(sessions: StoredSession[], filters: Filters, commandFor: CommandFor): FailedTurn[] {
  const isAsked = turnFilter(filters);
  return sessionsPassing(sessions, filters)
    .filter(({ copies }) => copies.some(mayHaveOne))
    .flatMap((stored) => turnsOf(stored, undefined).filter((row) => row.usage.calls === 0 && isAsked(row)))
    .map(detailsOf)
    .filter(({ turn }) => turn.outcome === 'error' && turn.toolCalls === 0)
    .sort((a, b) => (a.time ?? 0) - (b.time ?? 0))
    .map(({ stored, turn: { sessionId, conversation, number, timestamp, error } }) =>
      defined({
        sessionId,
        title: conversationTitle(stored, conversation),
        turn: number,
        timestamp,
        error,
        command: commandFor('show', sessionId, turnFlag(number)),
      }),
    );
}

/** Most sessions have none, and crediting their calls to their turns would cost more than this look. */
function mayHaveOne({ tables: { turns } }: Part): boolean {
  for (let at = 0; at < turns.length; at += TURN_WIDTH) {
    if (turns[at + TURN_COLUMNS.outcome] === ERROR && turns[at + TURN_COLUMNS.calls] === 0) return true;
  }
  return false;
}
