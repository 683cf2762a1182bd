// Every key, once: both the help and the handling come from this table.
import { clamp, type Motion } from './cursor.js';
import * as list from './list.js';
import { panesOf } from './panes.js';
import * as reader from './reader.js';
import { moveInReport, openTurn, toggleView } from './reports.js';
import type { Effect, Measures, State } from './state.js';

export interface Binding {
  /** As terminal-input.ts names them. */
  keys: string[];
  label: string;
  help: string;
  act(state: State, key: string, measures: Measures): State | Effect;
}

export function move(state: State, motion: Motion, measures: Measures, pane = state.focus): State {
  if (state.page) {
    const top = state.page.top + ('step' in motion ? motion.step : motion.lines);
    return {
      ...state,
      page: { ...state.page, top: clamp(top, 0, measures.pageHeight(state) - panesOf(state).height) },
    };
  }
  if (pane === 'list') return list.moveList(state, motion);
  if (state.reader?.view !== 'messages') return moveInReport(state, motion, measures);
  return reader.scroll(state, measures, (scroller) => scroller.move(motion));
}

/** The keys go in pairs: back, then forward. */
function motion(keys: string[], label: string, help: string, far: (state: State) => number | undefined): Binding {
  return {
    keys,
    label,
    help,
    act(state, key, measures) {
      const [step, lines] = [keys.indexOf(key) % 2 === 0 ? (-1 as const) : (1 as const), far(state)];
      return move(state, lines === undefined ? { step } : { lines: step * lines }, measures);
    },
  };
}

function open(state: State, measures: Measures): State {
  const row = state.rows[state.list.selected];
  return row ? reader.showRow({ ...state, focus: 'reader' }, row, measures) : state;
}

function enter(state: State, measures: Measures): State {
  return state.reader?.view === 'messages' ? reader.toggleFold(state, measures) : openTurn(state, measures);
}

function back(state: State): State {
  const view = state.reader?.view ?? 'messages';
  return view !== 'messages' ? toggleView(state, view) : { ...state, focus: 'list' };
}

function showPage(state: State, name: 'help' | 'problems'): State {
  return { ...state, page: { name, top: 0 } };
}

/** For a key that acts on the selected session: from the list, it opens that first. */
function inReader(act: Binding['act']): Binding['act'] {
  return (state, key, measures) => {
    const opened = state.focus === 'reader' ? state : open(state, measures);
    return opened.focus === 'reader' ? act(opened, key, measures) : state;
  };
}

function copy(state: State, key: string): State | Effect {
  const { row, transcript, items, selected, view } = state.reader!;
  const number = items[selected];
  if (!transcript || number === undefined || view !== 'messages')
    return { ...state, notice: 'No message is selected.' };
  return { type: 'copy', listed: row.listed, item: transcript.item(number), redacts: key === 'y' };
}

function copyResume(state: State): State | Effect {
  const command = state.reader!.row.listed.resumeCommand?.();
  return command ? { type: 'copy-command', command } : { ...state, notice: 'Its app cannot resume this session.' };
}

export const MOTIONS: Binding[] = [
  motion(['k', 'j', 'UP', 'DOWN', 'CTRL_P', 'CTRL_N'], '↑ ↓  k j', 'Previous or next', () => undefined),
  motion(['PAGE_UP', 'PAGE_DOWN', 'CTRL_B', 'CTRL_F'], 'PgUp PgDn', 'A page', (state) =>
    Math.max(1, panesOf(state).height - 1),
  ),
  motion(['CTRL_U', 'CTRL_D'], 'Ctrl-U Ctrl-D', 'Half a page', (state) => Math.ceil(panesOf(state).height / 2)),
  motion(['g', 'G', 'HOME', 'END'], 'g G', 'The start, or the end and follow it', () => Infinity),
];

/** These work even while a search is typed. */
export const CONTROLS: Record<string, Effect> = {
  CTRL_C: { type: 'quit' },
  CTRL_Z: { type: 'suspend' },
  CTRL_L: { type: 'redraw' },
};

export const KEYS: Record<string, Binding[]> = {
  Move: [
    ...MOTIONS,
    {
      keys: ['ENTER'],
      label: 'Enter',
      help: 'Open a session; unfold a job or a message',
      act(state, _, measures) {
        if (state.focus === 'reader') return enter(state, measures);
        const row = state.rows[state.list.selected];
        if (row?.job) return list.toggleRow(state);
        return open(row?.isExpanded === false ? list.toggleRow(state) : state, measures);
      },
    },
    {
      keys: ['RIGHT', 'l', 'LEFT', 'h'],
      label: '→ ←  l h',
      help: 'Into or out of conversations, sub-agents, runs',
      act(state, key, measures) {
        if (key === 'LEFT' || key === 'h') return state.focus === 'list' ? list.collapse(state) : back(state);
        if (state.focus === 'reader') return state;
        return state.rows[state.list.selected]?.isExpanded === false ? list.toggleRow(state) : open(state, measures);
      },
    },
    {
      keys: ['TAB', 'SHIFT_TAB'],
      label: 'Tab',
      help: 'The other pane',
      act: (state, _, measures) => (state.focus === 'list' ? open(state, measures) : { ...state, focus: 'list' }),
    },
    {
      keys: ['ESCAPE'],
      label: 'Esc',
      help: 'Back; clear the search, then the filters',
      act: (state) => (state.focus === 'list' ? list.clearList(state) : back(state)),
    },
    { keys: ['?'], label: '?', help: 'This help', act: (state) => showPage(state, 'help') },
    { keys: ['q'], label: 'q', help: 'Quit', act: () => ({ type: 'quit' }) },
  ],
  Find: [
    { keys: ['/'], label: '/', help: 'Search titles and content', act: (state) => list.setQuery(state, '') },
    {
      keys: ['n', 'N'],
      label: 'n N',
      help: 'Open the next or previous hit',
      act: (state, key, measures) =>
        state.search.hits.size > 0 ? open(list.selectHit(state, key === 'n' ? 1 : -1), measures) : state,
    },
    { keys: ['p'], label: 'p', help: "Only the current folder's project", act: list.toggleProject },
    { keys: ['a'], label: 'a', help: 'Filter by app', act: (state) => list.cycleFilter(state, 'app') },
    { keys: ['A'], label: 'A', help: 'Filter by agent', act: (state) => list.cycleFilter(state, 'agent') },
    { keys: ['K'], label: 'K', help: 'Filter by kind', act: (state) => list.cycleFilter(state, 'kind') },
    { keys: ['s'], label: 's', help: 'Sort by time, cost, tokens and more', act: list.cycleSort },
    { keys: ['!'], label: '!', help: 'The sources that cannot be read', act: (state) => showPage(state, 'problems') },
  ],
  Read: [
    {
      keys: [' '],
      label: 'Space',
      help: 'Fold or unfold',
      act: (state, _, measures) => (state.focus === 'list' ? list.toggleRow(state) : enter(state, measures)),
    },
    {
      keys: ['o'],
      label: 'o',
      help: 'Unfold all thinking and tool calls',
      act: inReader((state, _, measures) => reader.toggleAllFolds(state, measures)),
    },
    {
      keys: ['t'],
      label: 't',
      help: 'A line for each turn, with its cost',
      act: inReader((state) => toggleView(state, 'turns')),
    },
    { keys: ['e'], label: 'e', help: 'Explain what it cost', act: inReader((state) => toggleView(state, 'explain')) },
    {
      keys: ['b'],
      label: 'b',
      help: 'Show abandoned branches too',
      act: inReader((state, _, measures) => reader.toggleAbandoned(state, measures)),
    },
  ],
  Share: [
    { keys: ['y', 'Y'], label: 'y Y', help: 'Copy the message; Y leaves secrets in', act: inReader(copy) },
    { keys: ['r'], label: 'r', help: 'Copy the command that resumes it in its app', act: inReader(copyResume) },
    {
      keys: ['w'],
      label: 'w',
      help: 'Save the conversation as Markdown or HTML',
      act: inReader((state) => ({ ...state, isChoosingFormat: true })),
    },
  ],
};
