import { hasFigures } from '../../../transforms/rules/usage.js';
import { turnFilter } from '../../reports/turns/turns.js';
import { addFigures } from '../../reports/usage/call-figures.js';
import { partFilter, storedFilter } from '../../store/filters.js';
import { countConversations } from '../../store/sessions/conversations.js';
import type { StoredSession } from '../../store/sessions/stored-session.js';
import { selectSessions, type SelectedSession } from './selection.js';
import { addToolCall, emptySums, SESSION_COLUMNS, SUM_COLUMNS, type Sums } from './shared-columns.js';
import { defineTable } from './table.js';

export const sessions = defineTable<Sums & { session: SelectedSession; stored: StoredSession }>(
  {
    sessionId: ['id', ({ stored }) => stored.label.id],
    createdAt: ['time', ({ stored }) => stored.created],
    updatedAt: ['time', ({ stored }) => stored.updated],
    parentId: ['id', ({ stored }) => stored.label.parentId],
    ...SESSION_COLUMNS,
    key: ['text', ({ stored }) => stored.label.key],
    title: ['text', ({ stored }) => stored.label.title],
    archived: ['boolean', ({ stored }) => stored.session.archived],
    primaryModel: ['text', ({ stored }) => stored.session.primaryModel],
    messages: ['integer', ({ stored }) => stored.session.messages],
    conversations: ['integer', ({ stored }) => countConversations(stored)],
    ...SUM_COLUMNS,
  },
  function* (selection) {
    const [passes, isWhole] = [storedFilter(selection.filters), partFilter(selection.filters)];
    const isTurnSelected = turnFilter(selection.filters);
    for (const session of selectSessions(selection, { withTools: true })) {
      const { stored } = session;
      const sums = emptySums();
      for (const { figures } of session.calls()) addFigures(sums.figures, figures);
      for (const call of session.toolCalls()) addToolCall(sums, call);
      const hasRows = hasFigures(sums.figures) || sums.toolCalls > 0 || session.turns.some(isTurnSelected);
      if (hasRows || (passes(stored) && isWhole(stored.label, { isHeartbeat: false })))
        yield { session, stored, ...sums };
    }
  },
);
