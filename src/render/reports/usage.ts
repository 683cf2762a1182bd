import { isTimeDimension, withImplied, type Dimension } from '../../reports/usage/dimensions.js';
import { unknownCalls, type UsageFigures, type UsageReport, type UsageRow } from '../../reports/usage/usage.js';
import { appBadge } from '../app-column.js';
import { formatCompact, formatCount, formatDollars, formatDuration, formatShare, plural } from '../figures.js';
import { TOTALS_FIELDS, type Sheet } from '../sheet.js';
import type { ShortId } from '../../store/sessions/short-id.js';
import { describeSplit, formatSpend, knownFigures } from '../spend.js';
import { barColumn } from '../text/bar.js';
import { minuteOf, type Screen } from '../text/screen.js';
import type { Column } from '../text/table.js';

const MAX_NAMED_MODELS = 12;

export function usageSheet(screen: Screen, report: UsageReport, shortId: ShortId): Sheet<UsageRow> {
  const { by, rows, totals } = report;
  const total: UsageRow = { ...totals };
  const hasEstimate = totals.estimatedCost !== undefined;
  const hasApps = rows.some(({ app }) => app !== rows[0]!.app);
  const names = (hasApps ? withImplied(by) : by).flatMap((dimension) =>
    dimension === 'block' ? blockColumn(screen) : nameColumns(dimension, by, shortId),
  );
  const tokens = (title: string, field: keyof UsageFigures, optional: number): Column<UsageRow> => ({
    title,
    cell: (row) => formatCompact(row[field] ?? 0),
    align: 'right',
    optional,
  });
  const measure = measureOf(totals);
  return {
    title: `Usage by ${by.join(', ')}`,
    columns: [
      ...names.map((column, at) => ({
        ...column,
        cell: (row: UsageRow) => (row !== total ? column.cell(row) : at === 0 ? 'total' : ''),
      })),
      { title: 'CALLS', cell: ({ calls }) => formatCount(calls), align: 'right', optional: 3 },
      ...(totals.unmeteredCalls > 0 ? [{ ...tokens('UNMETERED', 'unmeteredCalls', 3), style: 'yellow' } as const] : []),
      tokens('INPUT', 'input', 5),
      tokens('OUTPUT', 'output', 4),
      tokens('CACHE READ', 'cacheRead', 7),
      tokens('CACHE WRITE', 'cacheWrite', 7),
      tokens('TOKENS', 'totalTokens', 0),
      { title: 'CACHE HIT', cell: formatCacheHits, align: 'right', optional: 2 },
      {
        title: 'COST',
        cell: formatSpend,
        align: 'right',
        style: (row) => (unknownCalls(row) > 0 ? 'yellow' : undefined),
      },
      barColumn(measure.name === 'Tokens' ? 'BY TOKENS' : '', screen.width < 110 ? 10 : 24, rows, measure.amountsOf),
    ],
    rows,
    total,
    notes: [...usageNotes(report), ...openBlocks(screen, rows)],
    fields: [
      ...withImplied(by),
      ...(by.includes('block') ? ['blockEnd', 'isOpen'] : []),
      ...(by.includes('session') || by.includes('conversation') ? ['title'] : []),
      ...TOTALS_FIELDS.filter((field) => field !== 'unmeteredCalls'),
      ...(hasEstimate ? ['estimatedCost', 'estimatedCalls'] : []),
      // Last, so that the other columns keep their places.
      ...(totals.unmeteredCalls > 0 ? ['unmeteredCalls'] : []),
      'totalCost',
    ],
    record: knownFigures,
  };
}

export interface Measure {
  name: 'Spend' | 'Tokens';
  amountsOf: (figures: UsageFigures) => [recorded: number, estimated: number];
  format: (amount: number) => string;
}

/** Bars show money, unless most calls have no price: they would then make those look free. */
export function measureOf(totals: UsageFigures): Measure {
  return totals.totalCost > 0 && unknownCalls(totals) <= totals.calls / 2
    ? { name: 'Spend', amountsOf: ({ cost, estimatedCost = 0 }) => [cost, estimatedCost], format: formatDollars }
    : { name: 'Tokens', amountsOf: ({ totalTokens }) => [totalTokens, 0], format: formatCompact };
}

export function amountBy({ amountsOf }: Measure, figures: UsageFigures): number {
  const [recorded, estimated] = amountsOf(figures);
  return recorded + estimated;
}

/** The share of all that the model was given which came from the cache. */
export function formatCacheHits({ input, cacheRead, cacheWrite }: UsageFigures): string {
  const given = input + cacheRead + cacheWrite;
  return given === 0 ? '–' : formatShare(cacheRead / given);
}

function usageNotes({ rows, totals, unpricedModels }: UsageReport): string[] {
  if (rows.length === 0) return ['No model calls.'];
  const models = unpricedModels
    .slice(0, MAX_NAMED_MODELS)
    .map(
      ({ provider, model, calls: own }) =>
        `${provider ? `${provider}/` : ''}${model ?? 'unknown'} (${plural(own, 'call')})`,
    );
  if (unpricedModels.length > models.length) models.push(plural(unpricedModels.length - models.length, 'more model'));
  const advice =
    totals.estimatedCalls === undefined
      ? 'Leave out --no-estimate for list prices.'
      : 'Try "clawparse prices update", or give --prices FILE.';
  return [...describeSplit(totals), ...(models.length > 0 ? [`No price for ${models.join(', ')}. ${advice}`] : [])];
}

function blockColumn(screen: Screen): Column<UsageRow> {
  return {
    title: 'BLOCK',
    cell: ({ block, blockEnd, isOpen }) =>
      block ? `${minuteOf(screen, block)}–${clockOf(screen, blockEnd!)}${isOpen ? ' open' : ''}` : '–',
    style: ({ isOpen }) => (isOpen ? 'green' : undefined),
  };
}

function openBlocks(screen: Screen, rows: UsageRow[]): string[] {
  const ends = new Map(rows.filter(({ isOpen }) => isOpen).map(({ app, blockEnd }) => [app, blockEnd!]));
  return [...ends].map(
    ([app, end]) =>
      `The open block of ${app} closes at ${clockOf(screen, end)}, in ${formatDuration(Math.max(0, Date.parse(end) - Date.now()))}.`,
  );
}

function clockOf(screen: Screen, timestamp: string): string {
  return minuteOf(screen, timestamp).slice(-'00:00'.length);
}

function nameColumns(dimension: Dimension, by: Dimension[], shortId: ShortId): Column<UsageRow>[] {
  const title = dimension.toUpperCase();
  if (dimension === 'app') return [{ title, cell: ({ app }) => (app ? appBadge(app) : '–') }];
  if (dimension === 'project')
    return [{ title, cell: ({ project }) => project ?? '–', shrinksTo: 20, isPath: () => true }];
  if (dimension !== 'session' && dimension !== 'conversation') {
    return [{ title, cell: (row) => row[dimension] ?? '–', ...(!isTimeDimension(dimension) && { shrinksTo: 16 }) }];
  }
  const id: Column<UsageRow> = { title, cell: (row) => shortId(row[dimension] ?? ''), style: 'dim' };
  if (dimension === 'session' && by.includes('conversation')) return [id];
  return [id, { title: 'TITLE', cell: (row) => row.title ?? '(untitled)', shrinksTo: 18 }];
}
