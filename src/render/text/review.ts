// A review on one screen.
import type { Review } from '../../reports/review/review.js';
import type { Waste } from '../../reports/review/waste.js';
import {
  changesIn,
  changesSheet,
  describeRest,
  formatSavings,
  hasPrevious,
  headlineOf,
  NO_WASTE,
  ownerOf,
  periodLine,
  priceNotes,
  SETS,
  trendStyle,
  wasteTitle,
  type ChangeRow,
} from '../reports/review.js';
import type { ShortId } from '../../store/sessions/short-id.js';
import { commandLine, paint, paragraph, type Screen } from './screen.js';
import { renderTable } from './table.js';
import { pad, safeLine, truncate, widthOf, wrap } from './terminal-text.js';

const MAX_CHANGES = 5;
const SET_WIDTH = 'project  '.length;
/** A narrower screen wraps a message, and cuts it no shorter. */
const MESSAGE_WIDTH = 66;
/** An owner that is cut shorter than this says nothing. */
const MIN_OWNER_WIDTH = 12;

export function renderReview(screen: Screen, review: Review, shortId: ShortId): string {
  const head = [periodLine(screen, review), ...priceNotes(review)].map((line) => paragraph(screen, 'dim', line));
  return [headline(screen, review) + head.join(''), changes(screen, review, shortId), waste(screen, review)]
    .filter(Boolean)
    .join('\n');
}

function headline(screen: Screen, review: Review): string {
  const [spend, span, trend] = headlineOf(review);
  const whole = `${spend} ${span}, ${trend}`;
  if (widthOf(whole) > screen.width) return paragraph(screen, 'bold', whole);
  const style = hasPrevious(review) ? trendStyle(review) : undefined;
  return `${paint(screen, 'bold', `${spend} ${span},`)} ${paint(screen, style, trend)}\n`;
}

function changes(screen: Screen, review: Review, shortId: ShortId): string {
  const { title, columns, rows } = changesSheet(review, mainChanges(review), shortId);
  if (rows.length === 0) return '';
  // The title stands among the headings, which saves a line.
  const [set, name, ...figures] = columns;
  const label = (row: ChangeRow): string => pad(set!.cell(row), SET_WIDTH);
  return renderTable(screen, [{ ...name!, title: title.toUpperCase(), label, shrinksTo: 20 }, ...figures], rows);
}

/** The largest of each set, and then the next largest of any. A set of one only repeats the total. */
function mainChanges(review: Review): ChangeRow[] {
  const sets = SETS.filter((set) => set === 'sessions' || review.changes[set].length > 1);
  const lists = sets.map((set) => changesIn(review, set, MAX_CHANGES));
  const others = lists.flatMap((rows) => rows.slice(1)).sort((a, b) => Math.abs(b.change) - Math.abs(a.change));
  const shown = new Set([...lists.flatMap((rows) => rows.slice(0, 1)), ...others].slice(0, MAX_CHANGES));
  return lists.flat().filter((row) => shown.has(row));
}

function waste(screen: Screen, review: Review): string {
  const title = wasteTitle(review);
  if (review.wasteTotals.items === 0)
    return paragraph(screen, 'green', `${title}.`) + paragraph(screen, 'dim', NO_WASTE);
  return [
    paragraph(screen, 'bold', title),
    renderWaste(screen, review.waste),
    ...describeRest(review).map((line) => paragraph(screen, 'dim', line)),
  ].join('');
}

/** Three lines each: what happened, what to do, and the command. */
export function renderWaste(screen: Screen, items: Waste[]): string {
  const width = items.reduce((most, item) => Math.max(most, formatSavings(item).length), 0);
  const indent = ' '.repeat(width + 2);
  const room = screen.width - indent.length;
  return items
    .map((item) => {
      const [message = '', ...more] = wrap(truncate(safeLine(item.message), Math.max(room, MESSAGE_WIDTH)), room);
      const [owner, left] = [ownerOf(item), room - widthOf(message)];
      const whose =
        owner && more.length === 0 && left >= MIN_OWNER_WIDTH ? truncate(` · ${safeLine(owner)}`, left) : '';
      return [
        `${paint(screen, 'yellow', pad(formatSavings(item), width, 'right'))}  ${message}${paint(screen, 'dim', whose)}\n`,
        ...more.map((line) => `${indent}${line}\n`),
        paragraph(screen, 'green', item.remedy, indent),
        commandLine(screen, item.command, indent),
      ].join('');
    })
    .join('');
}
