// Draws docs/browse.svg: the built `clawparse browse` on fixtures/home, as tmux shows it.
import fs from 'node:fs';
import path from 'node:path';
import stringWidth from 'fast-string-width';
import { CLI, scratchFolder } from '../bench/support.js';
import { quote, Tmux } from '../test/support/tmux.js';

const ROOT = path.dirname(import.meta.dirname);
const SIZE = { columns: 160, rows: 25 };
/** Just after the fixtures' last entry, so that the times and marks come out the same every time. */
const NOW = Date.UTC(2026, 2, 14, 9, 30);

const CELL = { width: 8.4, height: 19 };
const MARGIN = 12;
const [PAPER, INK] = ['#1b1e24', '#d7dbe2'];
const COLOURS = { 31: '#f07b7b', 32: '#8ccf7e', 33: '#e5c07b', 34: '#6cb0f0', 35: '#c98ee0', 36: '#62c6d0' };

const JOB = { id: 'b84d07e9-1c62-4a35-8f90-6e3a5c7d2b18', day: '2026-03-14', earlierRuns: 12 };

/** The fixtures, and earlier nights of their cron job. */
function makeHome() {
  const home = scratchFolder();
  fs.cpSync(path.join(ROOT, 'fixtures/home'), home, { recursive: true });
  const fileOf = (id) => path.join(home, `openclaw/agents/main/sessions/${id}.jsonl`);
  const run = fs.readFileSync(fileOf(JOB.id), 'utf8');
  for (let night = 1; night <= JOB.earlierRuns; night++) {
    const [id, shift] = [String(night).padStart(2, '0') + JOB.id.slice(2), night * 86_400_000];
    const earlier = run
      .replace(JOB.id, id)
      .replaceAll(JOB.day, new Date(Date.parse(JOB.day) - shift).toISOString().slice(0, 10))
      .replace(/(?<="timestamp":)\d+/g, (time) => time - shift);
    fs.writeFileSync(fileOf(id), earlier);
  }
  return home;
}

async function capture() {
  const env = { PATH: process.env.PATH, HOME: scratchFolder(), TZ: 'UTC' };
  const terminal = new Tmux({ ...SIZE, cwd: ROOT, env });
  try {
    const node = [process.execPath, '--import', `data:text/javascript,Date.now=()=>${NOW}`];
    terminal.enter([...node, CLI, 'browse', '--dir', makeHome(), '--no-cache'].map(quote).join(' '));
    await terminal.shows(/following[^]*⚠/);
    await terminal.press('Enter', 'k', 'Enter');
    await terminal.shows('valve open');
    await terminal.press('G');
    await terminal.shows(/▌ +Basil/);
    return terminal.screen({ withStyles: true });
  } finally {
    terminal.close();
  }
}

function restyle(style, code) {
  if (code === 0) return {};
  if (code === 22) return { ...style, 1: false, 2: false };
  if (code === 23 || code === 27) return { ...style, [code - 20]: false };
  if (code >= 40) return style;
  return code >= 30 ? { ...style, colour: COLOURS[code] } : { ...style, [code]: true };
}

/** Each word is placed by its column, since no font is sure to give a symbol the width that a terminal does. */
function* shapesOf(screen) {
  let style = {};
  for (const [row, line] of screen.split('\n').entries()) {
    let column = 0;
    // oxlint-disable-next-line no-control-regex
    for (const [piece, codes] of line.matchAll(/\x1b\[([\d;]*)m|[!-~]+| +|.\ufe0f?/gu)) {
      if (codes !== undefined) style = codes.split(';').map(Number).reduce(restyle, style);
      else {
        yield* draw(piece, style, column, row);
        // tmux gives an emoji that is made with a variation selector one column, and a space after it.
        column += stringWidth(piece.replace('\ufe0f', ''));
      }
    }
  }
}

function* draw(text, { colour = INK, 1: isBold, 2: isDim, 7: isReversed }, column, row) {
  const [x, y] = [(MARGIN + column * CELL.width).toFixed(1), MARGIN + row * CELL.height];
  const paint = `fill="${isReversed ? PAPER : colour}"${isDim ? ' opacity=".6"' : ''}${isBold ? ' font-weight="bold"' : ''}`;
  const width = (stringWidth(text) * CELL.width + 0.5).toFixed(1);
  if (isReversed) yield `<rect x="${x}" y="${y}" width="${width}" height="${CELL.height}" fill="${colour}"/>`;
  const bar = { '│': 1, '▌': 4 }[text];
  if (bar) yield `<rect x="${x}" y="${y}" width="${bar}" height="${CELL.height}" ${paint}/>`;
  else if (text.trim() !== '')
    yield `<text x="${x}" y="${y + 14}" ${paint}>${text.replace(/[&<]/g, (mark) => `&#${mark.charCodeAt(0)};`)}</text>`;
}

const [width, height] = [SIZE.columns * CELL.width + 2 * MARGIN, SIZE.rows * CELL.height + 2 * MARGIN];
const svg = [
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" font-size="14" font-family="Menlo, 'DejaVu Sans Mono', Consolas, monospace">`,
  `<rect width="100%" height="100%" rx="8" fill="${PAPER}"/>`,
  ...shapesOf(await capture()),
  '</svg>\n',
];
fs.writeFileSync(path.join(ROOT, 'docs/browse.svg'), svg.join('\n'));
