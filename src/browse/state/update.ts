// The next state, as a plain function of the last and of a key or an event.
import type { Listed } from '../data/collection.js';
import { CONTROLS, KEYS, MOTIONS, move, type Binding } from './keys.js';
import { addHits, clearList, relist, select, setQuery } from './list.js';
import { panesOf } from './panes.js';
import { scroll, settle, showRow, showTranscript } from './reader.js';
import { moveInReport, showReport } from './reports.js';
import { conversationInView, type Action, type Effect, type Input, type Measures, type State } from './state.js';

const WHEEL_LINES = 3;
const BINDINGS = Object.values(KEYS).flat();
const FORMAT_KEYS: Record<string, 'markdown' | 'html'> = { m: 'markdown', h: 'html' };

type Key = Extract<Input, { type: 'key' }>;

export function update(state: State, action: Action, measures: Measures): [State, Effect?] {
  if (action.type !== 'key') return [previewing(receive(state, action, measures), measures)];
  const cleared = { ...state, notice: undefined, isChoosingFormat: false };
  const outcome =
    CONTROLS[action.name] ?? (state.isChoosingFormat ? save(cleared, action) : press(cleared, action, measures));
  return 'type' in outcome ? [cleared, outcome] : [previewing(outcome, measures)];
}

function receive(state: State, action: Exclude<Action, Key>, measures: Measures): State {
  const { reader } = state;
  switch (action.type) {
    case 'mouse':
      return point(state, action, measures);
    case 'resize':
      return moveInReport(
        settle(select({ ...state, size: action.size }, state.list.selected), measures),
        { lines: 0 },
        measures,
      );
    case 'tick':
      return { ...state, now: action.now };
    case 'notice':
      return { ...state, notice: action.text };
    case 'progress':
      return { ...state, progress: action.share };
    case 'listing': {
      const { collection, listing } = action;
      const listings = new Map(state.listings).set(collection, listing);
      return withLatestRow(relist({ ...state, listings }, listing.revised), listing.revised ?? listing.sessions);
    }
    case 'hits':
      return addHits(state, action);
    case 'reading':
      return { ...state, reader: reader && { ...reader, entriesRead: action.entries } };
    case 'read':
      return showTranscript(state, action.transcript, measures);
    case 'report':
      return showReport(state, action.report, measures);
    case 'unreadable':
      return { ...state, reader: reader && { ...reader, failure: action.cause } };
  }
}

/** The open session stays open when a filter hides it or it is removed. */
function withLatestRow(state: State, latest: Listed[]): State {
  const { reader } = state;
  const listed = reader && latest.find(({ key }) => key === reader.row.listed.key);
  if (!listed) return state;
  const conversation = listed.conversations.find(({ number }) => number === reader.row.conversation?.number);
  return { ...state, reader: { ...reader, row: { ...reader.row, listed, conversation } } };
}

/** Beside the list, the reader shows whatever is selected. */
function previewing(state: State, measures: Measures): State {
  if (state.focus === 'reader' || !panesOf(state).hasTwo) return state;
  const row = state.rows[state.list.selected];
  return row ? showRow(state, row, measures) : { ...state, reader: undefined };
}

function press(state: State, key: Key, measures: Measures): State | Effect {
  const among = (bindings: Binding[]): State | Effect | undefined =>
    bindings.find(({ keys }) => keys.includes(key.name))?.act(state, key.name, measures);
  if (state.page) return among(MOTIONS) ?? (key.name === 'q' ? { type: 'quit' } : { ...state, page: undefined });
  if (state.search.isTyping) return type(state, key) ?? among(MOTIONS) ?? state;
  return among(BINDINGS) ?? state;
}

function type(state: State, { name, isCharacter }: Key): State | undefined {
  const { query } = state.search;
  if (isCharacter) return setQuery(state, query + name);
  switch (name) {
    case 'BACKSPACE':
      return query === '' ? clearList(state) : setQuery(state, query.replace(/.$/su, ''));
    case 'CTRL_W':
      return setQuery(state, query.replace(/\S*\s*$/, ''));
    case 'CTRL_U':
      return setQuery(state, '');
    case 'ESCAPE':
      return clearList(state);
    case 'ENTER':
    case 'TAB':
      return { ...state, search: { ...state.search, isTyping: false } };
    default:
      return undefined;
  }
}

function save(state: State, { name }: Key): State | Effect {
  const format = FORMAT_KEYS[name.toLowerCase()];
  if (!format || !state.reader) return state;
  const { listed } = state.reader.row;
  return {
    type: 'save',
    listed,
    conversation: conversationInView(state.reader),
    format,
    redacts: name === name.toLowerCase(),
  };
}

function point(state: State, { action, column, row }: Extract<Input, { type: 'mouse' }>, measures: Measures): State {
  const { hasTwo, listWidth, height } = panesOf(state);
  const pane = !hasTwo ? state.focus : column < listWidth ? 'list' : 'reader';
  const focused: State = pane === 'list' && !state.page ? { ...state, focus: pane } : state;
  if (action !== 'click') return move(focused, { lines: action === 'up' ? -WHEEL_LINES : WHEEL_LINES }, measures, pane);
  const line = row - 1;
  if (state.page || state.search.isTyping || line < 0 || line >= height) return state;
  if (pane === 'list') return select(focused, state.list.top + line);
  return state.reader?.view === 'messages'
    ? scroll({ ...state, focus: pane }, measures, (scroller) => scroller.pick(line))
    : state;
}
