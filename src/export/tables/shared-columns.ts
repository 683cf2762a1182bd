// The columns that several tables have. Each means what the same name does in `usage`.
import { emptyTotals, roundDollars } from '../../../transforms/rules/usage.js';
import { spendOf, type Tally } from '../../reports/usage/usage.js';
import { TOOL_COLUMNS, TOOL_OUTCOMES } from '../../scan/tables/columns.js';
import type { Place, SelectedToolCall } from './selection.js';
import type { Columns } from './table.js';

/** Every row has these, so that most questions need no join. */
export const SESSION_COLUMNS: Columns<Pick<Place, 'session'> & Partial<Place>> = {
  machine: ['text', ({ session }) => session.machine],
  app: ['text', ({ session }) => session.stored.label.app],
  agent: ['text', ({ session }) => session.stored.label.agent],
  kind: ['text', ({ session, isHeartbeat }) => (isHeartbeat ? 'heartbeat' : session.stored.label.kind)],
  channel: ['text', ({ session }) => session.stored.label.channel],
  cron: ['text', ({ session }) => session.stored.label.cron],
  project: ['text', ({ session }) => session.stored.label.cwd],
};

export const PLACE_COLUMNS: Columns<Place> = {
  sessionId: ['id', ({ session }) => session.stored.label.id],
  conversation: ['integer', ({ conversation }) => conversation],
  ...SESSION_COLUMNS,
};

/** None is ever null, so a sum is a number. */
export const USAGE_COLUMNS: Columns<{ figures: Tally }> = {
  calls: ['integer', ({ figures }) => figures.calls],
  input: ['integer', ({ figures }) => figures.input],
  output: ['integer', ({ figures }) => figures.output],
  cacheRead: ['integer', ({ figures }) => figures.cacheRead],
  cacheWrite: ['integer', ({ figures }) => figures.cacheWrite],
  totalTokens: ['integer', ({ figures }) => figures.totalTokens],
  cost: ['dollars', ({ figures }) => roundDollars(figures.cost)],
  estimatedCost: ['dollars', ({ figures }) => roundDollars(figures.estimatedCost ?? 0)],
  totalCost: ['dollars', ({ figures }) => roundDollars(spendOf(figures))],
  unpricedCalls: ['integer', ({ figures }) => figures.unpricedCalls],
  estimatedCalls: ['integer', ({ figures }) => figures.estimatedCalls ?? 0],
  unmeteredCalls: ['integer', ({ figures }) => figures.unmeteredCalls],
};

/** What a turn's or a session's rows in the other tables add up to. */
export interface Sums {
  figures: Tally;
  toolCalls: number;
  toolErrors: number;
}

export const SUM_COLUMNS: Columns<Sums> = {
  toolCalls: ['integer', ({ toolCalls }) => toolCalls],
  toolErrors: ['integer', ({ toolErrors }) => toolErrors],
  ...USAGE_COLUMNS,
};

export function emptySums(): Sums {
  return { figures: emptyTotals(), toolCalls: 0, toolErrors: 0 };
}

export function addToolCall(sums: Sums, { cells }: SelectedToolCall): void {
  sums.toolCalls++;
  if (cells[TOOL_COLUMNS.outcome] === TOOL_OUTCOMES.failed) sums.toolErrors++;
}
