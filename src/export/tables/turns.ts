import { detailsOf, type Turn } from '../../reports/turns/turn-details.js';
import { turnFilter } from '../../reports/turns/turns.js';
import { addFigures } from '../../reports/usage/call-figures.js';
import type { TurnRow } from '../../store/ownership/turns.js';
import { selectSessions, type Place, type SelectedSession } from './selection.js';
import { addToolCall, emptySums, PLACE_COLUMNS, SUM_COLUMNS, type Sums } from './shared-columns.js';
import { defineTable } from './table.js';

interface SelectedTurn extends Place, Sums {
  row: TurnRow;
  turn: Turn;
}

export const turns = defineTable<SelectedTurn>(
  {
    turnId: ['id', ({ session, row }) => session.ids.ofTurn(row)],
    timestamp: ['time', ({ row }) => row.time],
    ...PLACE_COLUMNS,
    number: ['integer', ({ row }) => row.number],
    outcome: ['text', ({ turn }) => turn.outcome],
    durationMs: ['integer', ({ turn }) => turn.durationMs],
    model: ['text', ({ turn }) => turn.model],
    contextPeak: ['integer', ({ turn }) => turn.contextPeak],
    compactions: ['integer', ({ turn }) => turn.compactions],
    cacheMisses: ['integer', ({ turn }) => turn.cacheMisses],
    ...SUM_COLUMNS,
  },
  function* (selection) {
    const passes = turnFilter(selection.filters);
    for (const session of selectSessions(selection, { withTools: true })) {
      const sums = sumsByTurn(session, session.turns.filter(passes));
      for (const [row, own] of [...sums].sort(([a], [b]) => a.number - b.number)) {
        const { isHeartbeat, conversation } = row;
        yield { session, isHeartbeat, conversation, row, turn: detailsOf(row).turn, ...own };
      }
    }
  },
);

/** For these turns, and for any other that a selected call or tool call names. */
function sumsByTurn(session: SelectedSession, passing: TurnRow[]): Map<TurnRow, Sums> {
  const sums = new Map(passing.map((turn) => [turn, emptySums()]));
  const sumsOf = (turn: TurnRow): Sums => sums.get(turn) ?? sums.set(turn, emptySums()).get(turn)!;
  for (const { turn, figures } of session.calls()) addFigures(sumsOf(turn).figures, figures);
  for (const call of session.toolCalls()) if (call.turn) addToolCall(sumsOf(call.turn), call);
  return sums;
}
