import { TOOL_COLUMNS, TOOL_OUTCOMES } from '../../scan/tables/columns.js';
import { idOf } from './ids.js';
import { selectSessions, type SelectedToolCall } from './selection.js';
import { PLACE_COLUMNS } from './shared-columns.js';
import { defineTable } from './table.js';

const OUTCOME_NAMES = new Map<number, string>(Object.entries(TOOL_OUTCOMES).map(([name, code]) => [code, name]));

export const tools = defineTable<SelectedToolCall>(
  {
    toolCallId: ['id', ({ key }) => idOf(key)],
    timestamp: ['time', ({ cells }) => cells[TOOL_COLUMNS.time] || undefined],
    turnId: ['id', ({ session, turn }) => turn && session.ids.ofTurn(turn)],
    ...PLACE_COLUMNS,
    tool: ['text', ({ tool }) => tool],
    outcome: ['text', ({ cells }) => OUTCOME_NAMES.get(cells[TOOL_COLUMNS.outcome]!)],
    durationMs: [
      'integer',
      ({ cells }) => (cells[TOOL_COLUMNS.durationMs]! < 0 ? undefined : cells[TOOL_COLUMNS.durationMs]),
    ],
    outputBytes: ['integer', ({ cells }) => cells[TOOL_COLUMNS.outputBytes]],
  },
  function* (selection) {
    for (const session of selectSessions(selection, { withTools: true })) yield* session.toolCalls();
  },
);
