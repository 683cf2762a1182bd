// The turns of a session, without their usage: the store adds that from the calls which it credits to the session.
import type { TranscriptEvent, TurnEvent } from '../../../transforms/events.js';
import { defined } from '../../../transforms/json-fields.js';
import { readTime } from '../../../transforms/rules/time.js';
import { TurnTracker } from '../../../transforms/rules/turns.js';
import type { Extract } from './extract.js';

/** A tuple, since the index would otherwise hold more names than values. JSON has null for undefined. */
export type TurnRow = [
  time: number | null,
  conversation: number,
  promptId: string | null,
  prompt: string | null,
  origin: NonNullable<TurnEvent['origin']> | null,
  outcome: TurnEvent['outcome'],
  durationMs: number,
  model: string | null,
  calls: number,
  tools: [name: string, calls: number][],
  toolErrors: number,
  context: [start: number, end: number, peak: number] | [],
  unusual: Partial<
    Pick<TurnEvent, 'sender' | 'error' | 'repeated' | 'compactions' | 'cacheMisses' | 'missedTokens' | 'keepsMissing'>
  >,
];

export interface SessionTurns {
  rows: TurnRow[];
  /** Only where a call's time does not tell its turn: the time, the total tokens and the turn's index, for each call. */
  calls?: [time: number, tokens: number, turn: number][] | undefined;
}

export const turnsExtract: Extract<SessionTurns> = {
  name: 'turns',
  takesTickets: true,
  create(texts) {
    const rows: TurnRow[] = [];
    const calls: NonNullable<SessionTurns['calls']> = [];
    let conversation = 1;
    const tracker = new TurnTracker((turn) => rows.push(rowOf(turn, conversation)), undefined, texts);
    return {
      write(event) {
        tracker.write(event);
        if (event.type === 'reset') conversation++;
        const tokens = tracker.turn && tokensOf(event);
        if (tokens !== undefined) calls.push([readTime(event.timestamp) ?? 0, tokens, rows.length]);
      },
      finish() {
        tracker.close();
        const startOf = (turn: number): number => (turn < rows.length ? (rows[turn]![0] ?? Number.NaN) : Infinity);
        const isInOrder =
          rows.every((_, turn) => startOf(turn) <= startOf(turn + 1)) &&
          calls.every(([time, , turn]) => time >= startOf(turn) && time < startOf(turn + 1));
        return isInOrder ? { rows } : { rows, calls };
      },
    };
  },
};

/** Undefined for an event that has no row among the session's calls. */
export function tokensOf(event: TranscriptEvent): number | undefined {
  const isSpend = event.type === 'usage' || (event.type === 'message' && event.role === 'assistant');
  return isSpend && !event.duplicate ? (event.usage?.totalTokens ?? 0) : undefined;
}

function rowOf(turn: TurnEvent, conversation: number): TurnRow {
  const { sender, error, repeated, keepsMissing, contextStart, contextEnd = 0, contextPeak = 0 } = turn;
  const counts = {
    compactions: turn.compactions || undefined,
    cacheMisses: turn.cacheMisses || undefined,
    missedTokens: turn.missedTokens || undefined,
  };
  return [
    readTime(turn.timestamp) ?? null,
    conversation,
    turn.promptId ?? null,
    turn.prompt ?? null,
    turn.origin ?? null,
    turn.outcome,
    turn.durationMs,
    turn.model ?? null,
    turn.usage.calls,
    turn.tools.map(({ name, calls }) => [name, calls]),
    turn.toolErrors,
    contextStart === undefined ? [] : [contextStart, contextEnd, contextPeak],
    defined({ sender, error, repeated, keepsMissing, ...counts }),
  ];
}
