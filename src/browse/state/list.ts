// The list's part of the state.
import { SESSION_ORDERS } from '../../reports/sessions.js';
import type { Listed } from '../data/collection.js';
import { fitCursor, moveCursor, type Motion } from './cursor.js';
import { panesOf } from './panes.js';
import { revisedRows, rowsOf } from './rows.js';
import { listingOf, NO_SEARCH, toggle, type Action, type State } from './state.js';

const FILTER_VALUES = {
  app: ({ app }: Listed) => app.id,
  agent: ({ session }: Listed) => session.agent,
  kind: ({ session }: Listed) => session.kind,
};

/** Lists the rows afresh. The selected one stays selected and, unless the list is at its top, on its line. */
export function relist(state: State, revised?: Listed[]): State {
  const rows = revised ? revisedRows(state, revised) : rowsOf(state);
  const { selected, top } = state.list;
  const old = state.rows[selected];
  const indexOf = (wanted: string | undefined): number | undefined => {
    let at = rows.findIndex(({ key }) => key === wanted);
    if (at < 0) at = rows.findIndex(({ job }) => job?.runs.some(({ key }) => key === wanted));
    return at < 0 ? undefined : at;
  };
  const found = indexOf(old?.key) ?? indexOf(old?.listed.key) ?? indexOf(old?.listed.parent) ?? selected;
  const list = { selected: found, top: top === 0 ? 0 : top + found - selected };
  return { ...state, rows, list: fitCursor(list, rows.length, panesOf(state).height) };
}

/** For when the reader has asked for another list. */
function relistFromTop(state: State): State {
  return { ...state, rows: rowsOf(state), list: { selected: 0, top: 0 }, focus: 'list' };
}

export function moveList(state: State, motion: Motion): State {
  return { ...state, list: moveCursor(state.list, motion, state.rows.length, panesOf(state).height) };
}

export function select(state: State, selected: number): State {
  return { ...state, list: fitCursor({ ...state.list, selected }, state.rows.length, panesOf(state).height) };
}

export function toggleRow(state: State): State {
  const row = state.rows[state.list.selected];
  return row?.isExpanded === undefined ? state : relist({ ...state, expanded: toggle(state.expanded, row.key) });
}

/** Closes the selected row, or else goes to the one that it is under. */
export function collapse(state: State): State {
  const { rows, list } = state;
  const row = rows[list.selected];
  if (row?.isExpanded) return toggleRow(state);
  return row?.depth
    ? select(
        state,
        rows.slice(0, list.selected).findLastIndex(({ depth }) => depth < row.depth),
      )
    : state;
}

/** Goes to the next value that any session has, and after the last to none. */
export function cycleFilter(state: State, name: keyof typeof FILTER_VALUES): State {
  const values = [...new Set(listingOf(state).sessions.flatMap((listed) => FILTER_VALUES[name](listed) ?? []))].sort();
  const next = values[values.indexOf(state.filters[name] ?? '') + 1];
  return relistFromTop({ ...state, filters: { ...state.filters, [name]: next } });
}

export function toggleProject(state: State): State {
  return relistFromTop({ ...state, filters: { ...state.filters, inProject: !state.filters.inProject } });
}

export function cycleSort(state: State): State {
  const sort = SESSION_ORDERS[(SESSION_ORDERS.indexOf(state.sort) + 1) % SESSION_ORDERS.length]!;
  return relistFromTop({ ...state, sort });
}

/** Ends the search, or if there is none the filters. */
export function clearList(state: State): State {
  const { query, isTyping } = state.search;
  return relist(
    query !== '' || isTyping ? { ...state, search: NO_SEARCH } : { ...state, filters: { inProject: false } },
  );
}

export function setQuery(state: State, query: string): State {
  const progress = query === '' ? 'done' : 'searching';
  return relistFromTop({ ...state, search: { ...NO_SEARCH, query, isTyping: true, progress } });
}

export function addHits(state: State, { hits: found, progress }: Extract<Action, { type: 'hits' }>): State {
  const hits = new Map(state.search.hits);
  for (const [key, hit] of found) hits.set(key, [...(hits.get(key) ?? []), hit]);
  return relist({ ...state, search: { ...state.search, hits, progress } });
}

/** The next hit in that direction, going round at the ends. */
export function selectHit(state: State, step: 1 | -1): State {
  const { rows, list } = state;
  const order = rows.map((_, at) => (list.selected + step * (at + 1) + rows.length) % rows.length);
  return select(state, order.find((at) => rows[at]!.hit) ?? list.selected);
}
