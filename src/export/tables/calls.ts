import { idOf } from './ids.js';
import { selectSessions, type SelectedCall } from './selection.js';
import { PLACE_COLUMNS, USAGE_COLUMNS } from './shared-columns.js';
import { defineTable } from './table.js';

export const calls = defineTable<SelectedCall>(
  {
    callId: ['id', ({ key }) => idOf(key)],
    timestamp: ['time', ({ call }) => call.time],
    turnId: ['id', ({ session, turn }) => session.ids.ofTurn(turn)],
    ...PLACE_COLUMNS,
    branch: ['text', ({ model }) => model.gitBranch],
    provider: ['text', ({ model }) => model.provider],
    model: ['text', ({ model }) => model.model],
    serviceTier: ['text', ({ call }) => call.serviceTier],
    ...USAGE_COLUMNS,
    cacheWrite1h: ['integer', ({ call }) => call.cacheWrite1h],
    webSearches: ['integer', ({ call }) => call.webSearches],
  },
  function* (selection) {
    for (const session of selectSessions(selection)) yield* session.calls();
  },
);
