// The last line: what is being asked or has just happened, else any trouble, else the keys that apply.
import { basename } from 'node:path';
import { formatCount, plural } from '../../render/figures.js';
import { span, type Canvas, type Span } from '../../render/text/styled-text.js';
import { safeLine, truncateStart } from '../../render/text/terminal-text.js';
import { alertsOf, listingOf, type Search, type State } from '../state/state.js';
import { fitLine, spread } from './line.js';

const HINTS = {
  list: 'Enter open · / search · p project · a app · s sort',
  job: 'Enter runs · Tab latest run · / search · s sort',
  hits: 'Enter open · n next hit · Esc clear',
  messages: 'Enter unfold · t turns · e explain · y copy · w save',
  turns: 'Enter go to turn · t messages · e explain',
  explain: 'e messages · t turns',
};

export function statusLine(canvas: Canvas, state: State): string {
  const { search, notice, page } = state;
  if (page) return fitLine(canvas, [span(' ↑ ↓ scroll · Esc back · q quit', 'dim')]);
  if (state.isChoosingFormat)
    return fitLine(canvas, [span(' Save as: m Markdown · h HTML · M or H with secrets left in · Esc', 'bold')]);
  if (notice !== undefined) return fitLine(canvas, [span(` ${notice}`, 'bold')]);
  if (search.isTyping) {
    const typed = truncateStart(safeLine(search.query), Math.max(2, canvas.width - 32));
    return spread(canvas, [span(` /${typed}█`)], [span(`${describeSearch(search)} `, 'dim')]);
  }
  return spread(canvas, troubleOf(state) ?? hintsOf(state), [span(' ? help · q quit ', 'dim')]);
}

function hintsOf({ search, focus, reader, rows, list }: State): Span[] {
  if (focus === 'reader' && reader) return [span(` ${HINTS[reader.view]}`, 'dim')];
  if (search.query === '') return [span(` ${rows[list.selected]?.job ? HINTS.job : HINTS.list}`, 'dim')];
  return [span(` /${search.query}`), span(`  ${describeSearch(search)} · ${HINTS.hits}`, 'dim')];
}

function troubleOf(state: State): Span[] | undefined {
  if (state.reader?.failure) return [span(` This session cannot be read: ${state.reader.failure}.`, 'yellow')];
  if (state.search.query !== '' || state.focus === 'reader') return undefined;
  const row = state.rows[state.list.selected];
  const alerts = row ? alertsOf(row) : [];
  const codes = [...new Set(alerts.map(({ code }) => code))].join(', ');
  const problems = listingOf(state).problems.filter(({ code }) => code !== 'no-transcript');
  if (alerts.length > 0) {
    return [
      span(problems.length > 0 ? ` ! ${plural(problems.length, 'problem')} ·` : '', 'yellow'),
      span(` ⚠ ${codes}: ${alerts.at(-1)!.message}`, 'red'),
    ];
  }
  const [first] = problems;
  if (!first) return undefined;
  const count = problems.length > 1 ? `${plural(problems.length, 'problem')}, as ` : '';
  return [
    span(' ! ', 'bold', 'yellow'),
    span(`${count}${truncateStart(basename(first.source), 24)}: ${first.message}`, 'yellow'),
  ];
}

function describeSearch({ query, hits, progress }: Search): string {
  if (query === '') return 'titles and content';
  const count = [...hits.values()].reduce((sum, found) => sum + found.length, 0);
  if (progress === 'searching') return `${formatCount(count)} so far…`;
  return `${progress === 'stopped' ? 'the first ' : ''}${plural(count, 'hit')}`;
}
