// What covers the panes: the help, and the list of problems.
import { indented, plainLines, span, type Canvas } from '../../render/text/styled-text.js';
import { pad } from '../../render/text/terminal-text.js';
import { KEYS } from '../state/keys.js';
import { listingOf, type State } from '../state/state.js';
import { fitLine } from './line.js';

const LABEL_WIDTH = 15;
const MAX_PROBLEMS = 200;
const MARKS = '● active   ⚠ alert   ▸ holds more   * archived   ~ estimated   + has unpriced calls';

export const PAGE_TITLES = { help: 'Keys', problems: 'Sources that cannot be read whole' };

export function pageLines(canvas: Canvas, state: State): string[] {
  return indented(canvas, ' ', (inner) =>
    state.page?.name === 'help' ? helpLines(inner) : problemLines(inner, state),
  );
}

function helpLines(canvas: Canvas): string[] {
  const groups = Object.entries(KEYS).flatMap(([group, bindings]) =>
    bindings.map(({ label, help }, at) =>
      fitLine(canvas, [span(pad(at === 0 ? group : '', 7), 'bold'), span(pad(label, LABEL_WIDTH), 'cyan'), span(help)]),
    ),
  );
  return [...groups, '', ...plainLines(canvas, MARKS, 'dim')];
}

function problemLines(canvas: Canvas, state: State): string[] {
  const { problems } = listingOf(state);
  if (problems.length === 0) return ['None: every source was read whole.'];
  const lines = problems
    .slice(0, MAX_PROBLEMS)
    .flatMap(({ source, message }) => [
      ...plainLines(canvas, source),
      ...indented(canvas, '  ', (inner) => plainLines(inner, message, 'yellow')),
    ]);
  return [...lines, '', ...plainLines(canvas, '`clawparse check` lists all the damage.', 'dim')];
}
