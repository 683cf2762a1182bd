// The reader's part of the state.
import type { Place, Transcript } from '../data/transcript.js';
import { panesOf } from './panes.js';
import { Scroller } from './scroll.js';
import { toggle, type Measures, type Reader, type Row, type State } from './state.js';

/** Moves the reader, if it shows anything. */
export function scroll(state: State, measures: Measures, move: (scroller: Scroller) => Reader): State {
  const { reader } = state;
  if (!reader?.items.length) return state;
  const scroller = new Scroller(reader, panesOf(state).height, (at) => measures.heightOf(state, reader, at));
  return { ...state, reader: move(scroller) };
}

export function settle(state: State, measures: Measures): State {
  return scroll(state, measures, (scroller) => scroller.settle());
}

/** Turns the reader to a row. Another row of the same session needs no new read. */
export function showRow(state: State, row: Row, measures: Measures): State {
  const old = state.reader;
  if (old?.row.key === row.key && old.row.listed.key === row.listed.key && old.row.hit === row.hit) return state;
  const { transcript, failure } = old?.row.listed.key === row.listed.key ? old : ({} as Partial<Reader>);
  const reader: Reader = {
    row,
    view: state.focus === 'list' && !row.hit ? (old?.view ?? 'messages') : 'messages',
    reportCursor: { selected: 0, top: 0 },
    failure,
    entriesRead: 0,
    items: new Int32Array(),
    selected: 0,
    top: { at: 0, line: 0 },
    follows: true,
    withAbandoned: false,
    unfoldsAll: false,
    toggled: new Set(),
  };
  return transcript ? showTranscript({ ...state, reader }, transcript, measures) : { ...state, reader };
}

/** After a read. The view keeps its place, or on the first goes to its hit or to the end. */
export function showTranscript(state: State, transcript: Transcript, measures: Measures): State {
  const old = state.reader;
  if (!old || (transcript.isOnlyEnd && (old.row.hit || old.row.conversation))) return state;
  const items = transcript.items(old.withAbandoned, old.row.conversation?.number);
  // Another transcript numbers its events afresh.
  const renumber = (number: number): number =>
    old.transcript === transcript ? number : (transcript.find(old.transcript!.placeOf(number)) ?? number);
  const indexOf = (at: number): number => (old.items.length > 0 ? nearest(items, renumber(old.items[at]!)) : 0);
  const toggled = new Set([...old.toggled].map(renumber));
  const top = { ...old.top, at: indexOf(old.top.at) };
  const reader = { ...old, transcript, failure: undefined, items, toggled, top, selected: indexOf(old.selected) };
  const next = settle({ ...state, reader }, measures);
  return !old.transcript && old.row.hit ? showHit(next, old.row.hit, measures) : next;
}

function showHit(state: State, place: Place, measures: Measures): State {
  const number = state.reader?.transcript?.find(place);
  if (number === undefined) return { ...state, notice: 'That text is only in an earlier copy of the transcript.' };
  const found = showItem(state, number, measures);
  const reader = { ...found.reader!, toggled: new Set([number]) };
  const next = { ...found, reader };
  const at = nearest(reader.items, number);
  return scroll(next, measures, (scroller) => scroller.jump(at, measures.matchIn(next, reader, at)));
}

/** Brings in the abandoned branches if the item is on one. */
export function showItem(state: State, number: number, measures: Measures): State {
  const { items, transcript } = state.reader!;
  const isAbandoned = !items.includes(number) && transcript!.items(true).includes(number);
  const next = isAbandoned ? toggleAbandoned(state, measures) : state;
  return scroll(next, measures, (scroller) => scroller.jump(nearest(next.reader!.items, number), 0));
}

export function toggleAbandoned(state: State, measures: Measures): State {
  const { reader } = state;
  if (!reader?.transcript) return state;
  const toggled = { ...reader, withAbandoned: !reader.withAbandoned };
  return showTranscript({ ...state, reader: toggled }, reader.transcript, measures);
}

export function toggleFold(state: State, measures: Measures): State {
  const { reader } = state;
  if (!reader?.items.length) return state;
  return refold(state, { ...reader, toggled: toggle(reader.toggled, reader.items[reader.selected]!) }, measures);
}

export function toggleAllFolds(state: State, measures: Measures): State {
  const { reader } = state;
  return reader ? refold(state, { ...reader, unfoldsAll: !reader.unfoldsAll, toggled: new Set() }, measures) : state;
}

function refold(state: State, reader: Reader, measures: Measures): State {
  // The item at the top may now have fewer lines than were scrolled past.
  const settled = settle({ ...state, reader: { ...reader, follows: false } }, measures);
  const kept = { ...settled, reader: { ...settled.reader!, selected: reader.selected } };
  return scroll(kept, measures, (scroller) => scroller.reveal());
}

/** The index of the first item at or after an event, or else of the last. */
function nearest(items: Int32Array, number: number): number {
  let [low, high] = [0, Math.max(0, items.length - 1)];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (items[middle]! < number) low = middle + 1;
    else high = middle;
  }
  return low;
}
