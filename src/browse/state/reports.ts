// The reader's other two views: a line for each turn, and what `explain` says.
import { clamp, fitCursor, moveCursor, type Motion } from './cursor.js';
import { panesOf } from './panes.js';
import { showItem } from './reader.js';
import type { Measures, Reader, Report, State } from './state.js';

export function toggleView(state: State, view: 'turns' | 'explain'): State {
  const reader = state.reader!;
  return { ...state, reader: { ...reader, view: reader.view === view ? 'messages' : view, report: undefined } };
}

/** The turn view opens at the turn that is being read, and stays at the end if it is there. */
export function showReport(state: State, report: Report, measures: Measures): State {
  const { reader } = state;
  if (!reader) return state;
  const { report: old, reportCursor } = reader;
  let cursor = old ? reportCursor : { selected: 0, top: 0 };
  if (report.turns && !old?.turns) cursor = { selected: turnBeingRead(reader, report.turns), top: 0 };
  else if (old?.turns && cursor.selected === old.turns.length - 1) cursor = { ...cursor, selected: Infinity };
  return moveInReport({ ...state, reader: { ...reader, report, reportCursor: cursor } }, { lines: 0 }, measures);
}

function turnBeingRead({ transcript, items, selected, follows }: Reader, turns: NonNullable<Report['turns']>): number {
  const now = follows ? undefined : transcript?.placeOf(items[selected] ?? 0).timestamp;
  return turns.findLastIndex(({ timestamp = '' }) => now === undefined || timestamp <= now);
}

export function moveInReport(state: State, motion: Motion, measures: Measures): State {
  const { reader } = state;
  if (!reader?.report) return state;
  const { height } = panesOf(state);
  const { turns } = reader.report;
  const top = reader.reportCursor.top + ('step' in motion ? motion.step : motion.lines);
  // The columns' titles take a line.
  const reportCursor = turns
    ? moveCursor(fitCursor(reader.reportCursor, turns.length, height - 1), motion, turns.length, height - 1)
    : { selected: 0, top: clamp(top, 0, measures.reportHeight(state, reader) - height) };
  return { ...state, reader: { ...reader, reportCursor } };
}

/** Goes to the messages of the selected turn. */
export function openTurn(state: State, measures: Measures): State {
  const reader = state.reader!;
  const turn = reader.report?.turns?.[reader.reportCursor.selected];
  if (!turn) return state;
  const number = reader.transcript?.find({ id: turn.promptId, timestamp: turn.timestamp });
  if (number !== undefined) return showItem(toggleView(state, 'turns'), number, measures);
  const isRead = reader.transcript?.isOnlyEnd === false;
  return {
    ...state,
    notice: isRead ? 'That turn is only in an earlier copy of the transcript.' : 'It is still being read.',
  };
}
