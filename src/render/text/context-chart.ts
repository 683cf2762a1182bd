import type { ContextPoint } from '../../reports/explain/explain.js';
import { contextColumns, type ContextColumn } from '../context-columns.js';
import { formatCompact, plural } from '../figures.js';
import { paint, paragraph, type Screen } from './screen.js';

const HEIGHT = 8;
const EIGHTHS = ' ▁▂▃▄▅▆▇█';
const SCALE_WIDTH = 6;
const MAX_COLUMN_WIDTH = 3;
const MARKS = { compaction: 'C', reset: 'R', miss: 'x' };

export function renderContextChart(screen: Screen, points: ContextPoint[]): string {
  const room = screen.width - SCALE_WIDTH - 2;
  const columns = contextColumns(points, room);
  const width = Math.min(MAX_COLUMN_WIDTH, Math.floor(room / columns.length));
  const top = Math.max(1, ...columns.map(({ tokens }) => tokens));

  const rows = Array.from({ length: HEIGHT }, (_, row) => {
    const bars = columns.map(({ tokens, isMiss }) => {
      const eighths = Math.ceil((tokens / top) * HEIGHT * 8) - (HEIGHT - 1 - row) * 8;
      const bar = EIGHTHS[Math.max(0, Math.min(8, eighths))]!.repeat(width);
      return eighths > 0 ? paint(screen, isMiss ? 'red' : 'cyan', bar) : bar;
    });
    const scale = row % (HEIGHT / 2) === 0 ? `${formatCompact(top * (1 - row / HEIGHT))} ┤` : '│';
    return paint(screen, 'dim', scale.padStart(SCALE_WIDTH + 2)) + bars.join('').trimEnd();
  });
  const marks = columns.map(markOf);
  const axis = marks.map(
    (mark) =>
      (mark ? paint(screen, 'yellow', MARKS[mark]) : '') + paint(screen, 'dim', '─'.repeat(width - (mark ? 1 : 0))),
  );
  const key = Object.entries(MARKS).flatMap(([name, mark]) =>
    marks.some((own) => own === name) ? `${mark} ${name === 'miss' ? 'cache miss' : name}` : [],
  );
  const caption = [plural(points.length, 'call'), ...key].join(' · ');
  rows.push(paint(screen, 'dim', '0 └'.padStart(SCALE_WIDTH + 2)) + axis.join(''));
  return `${rows.join('\n')}\n${paragraph(screen, 'dim', caption, ' '.repeat(SCALE_WIDTH + 2))}`;
}

function markOf({ after, isMiss }: ContextColumn): keyof typeof MARKS | undefined {
  return after ?? (isMiss ? 'miss' : undefined);
}
