// The calls and tool calls that the filters pass, a session at a time. Every table is made from these, so all add up.
import { emptyTotals, hasFigures } from '../../../transforms/rules/usage.js';
import type { Estimator } from '../../prices/estimator.js';
import { addRow, addRows } from '../../reports/usage/call-figures.js';
import type { Tally } from '../../reports/usage/usage.js';
import { Call, type CallModel } from '../../scan/tables/call-rows.js';
import { TOOL_COLUMNS, TOOL_WIDTH } from '../../scan/tables/columns.js';
import { groupBy } from '../../../transforms/group-by.js';
import { hasScope, partFilter, scopeFilter, timeFilter, type Filters } from '../../store/filters.js';
import { oldestFirst } from '../../store/ownership/order.js';
import type { CallRange } from '../../store/ownership/session-usage.js';
import { creditTools, REPEAT, type PartTools } from '../../store/ownership/tool-calls.js';
import { SessionTurns, type TurnRow } from '../../store/ownership/turns.js';
import { machineOf } from '../../store/sessions/machine.js';
import type { StoredSession } from '../../store/sessions/stored-session.js';
import { SessionIds } from './ids.js';

export interface Selection {
  /** All of the store's. */
  sessions: StoredSession[];
  filters: Filters;
  estimator: Estimator | undefined;
  /** For the sessions that no archive names. */
  machine: string | undefined;
}

/** Where in its session a row lies. */
export interface Place {
  session: SelectedSession;
  isHeartbeat: boolean;
  /** From 1. */
  conversation: number;
}

export interface SelectedCall extends Place {
  /** What its id is made from. */
  key: string;
  turn: TurnRow;
  /** Valid until the next is given. */
  call: Call;
  model: CallModel;
  /** One of the session's `usage.ranges`. */
  range: CallRange;
  figures: Tally;
}

export interface SelectedToolCall extends Place {
  key: string;
  turn: TurnRow | undefined;
  tool: string;
  /** Its row, by `TOOL_COLUMNS`. */
  cells: Float64Array;
}

/** Neighbouring calls of one turn. */
interface Stretch {
  turn: TurnRow;
  range: CallRange;
  from: number;
  end: number;
}

/** Oldest first. Tool calls take a pass of their own to credit, so only a table that has them asks for them. */
export function* selectSessions(
  selection: Selection,
  { withTools = false, isWanted }: { withTools?: boolean; isWanted?: (stored: StoredSession) => boolean } = {},
): Generator<SelectedSession> {
  const { sessions, filters } = selection;
  const isInScope = scopeFilter(filters);
  const tools = groupBy(withTools ? creditTools(sessions, { keepsRows: false }) : [], ({ stored }) => [stored]);
  for (const stored of oldestFirst(sessions))
    if (isWanted?.(stored) !== false && isInScope(stored.label))
      yield new SelectedSession(stored, tools.get(stored) ?? [], selection);
}

export class SelectedSession {
  readonly stored: StoredSession;
  readonly machine: string;
  readonly ids: SessionIds;
  /** Those that are its own, whether or not they pass the filters. */
  readonly turns: TurnRow[];
  readonly #turns: SessionTurns;
  readonly #stretches: Stretch[] = [];
  readonly #tools: PartTools[];
  readonly #estimator: Estimator | undefined;
  readonly #passes: (time: number | undefined, place: Omit<Place, 'session'>) => boolean;

  constructor(stored: StoredSession, tools: PartTools[], { filters, estimator, machine }: Selection) {
    this.stored = stored;
    this.machine = machineOf(stored, machine);
    this.#tools = tools;
    this.#estimator = estimator;
    this.#turns = new SessionTurns(stored);
    this.turns = this.#turns.credit((turn, range, from, end) => {
      addRows(turn.usage, range, from, end, undefined);
      this.#stretches.push({ turn, range, from, end });
    });
    this.ids = new SessionIds(this.#turns);
    const [isInTime, isInScope] = [timeFilter(filters), hasScope(filters) && partFilter(filters)];
    this.#passes = (time, place) => isInTime(time) && (!isInScope || isInScope(stored.label, place));
  }

  /** With the rows that are spend but no call, and the unmetered replies. Call it once. */
  *calls(): Generator<SelectedCall> {
    const call = new Call();
    for (const { turn, range, from, end } of this.#stretches) {
      const { rows } = range;
      for (let row = from; row < end; row++) {
        const figures: Tally = emptyTotals();
        addRow(figures, call.read(rows, row), range, this.#estimator);
        if (!hasFigures(figures)) continue;
        const model = range.models[call.model]!;
        const key = this.ids.keyOfCall(call, model);
        const conversation = (range.conversations?.[call.conversation] ?? call.conversation) + 1;
        const selected = {
          session: this,
          isHeartbeat: call.isHeartbeat,
          conversation,
          key,
          turn,
          call,
          model,
          range,
          figures,
        };
        if (this.#passes(call.time, selected)) yield selected;
      }
    }
  }

  /** Call it once. */
  *toolCalls(): Generator<SelectedToolCall> {
    for (const { part, numbers } of this.#tools) {
      for (let at = 0; at < numbers.length; at += TOOL_WIDTH) {
        const cells = numbers.subarray(at, at + TOOL_WIDTH);
        if (cells[TOOL_COLUMNS.outcome] === REPEAT) continue;
        const time = cells[TOOL_COLUMNS.time]!;
        const key = this.ids.keyOfToolCall(cells[TOOL_COLUMNS.identity]!, time);
        const turn = this.#turns.turnOf(part, cells[TOOL_COLUMNS.turn]!, time);
        const { isHeartbeat = false, conversation = 1 } = turn ?? {};
        const tool = part.tables.names[cells[TOOL_COLUMNS.tool]!]!;
        const selected = { session: this, isHeartbeat, conversation, key, turn, tool, cells };
        if (this.#passes(time || undefined, selected)) yield selected;
      }
    }
  }
}
