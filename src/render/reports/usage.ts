import { isTimeDimension, type Dimension } from '../../reports/usage/dimensions.js';
import {
  spendOf,
  unknownCalls,
  type UsageFigures,
  type UsageReport,
  type UsageRow,
} from '../../reports/usage/usage.js';
import { appBadge } from '../app-column.js';
import { formatCompact, formatCount, formatDollars, formatShare, plural } from '../figures.js';
import { TOTALS_FIELDS, type Sheet } from '../sheet.js';
import type { ShortId } from '../short-id.js';
import { formatSpend } from '../spend.js';
import { barColumn } from '../text/bar.js';
import type { Screen } from '../text/screen.js';
import type { Column } from '../text/table.js';

const MAX_NAMED_MODELS = 12;

export function usageSheet(screen: Screen, report: UsageReport, shortId: ShortId): Sheet<UsageRow> {
  const { by, rows, totals } = report;
  const total: UsageRow = { ...totals };
  const hasEstimate = totals.estimatedCost !== undefined;
  const names = by.flatMap((dimension) => nameColumns(dimension, by, shortId));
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
        cell: (row) => formatSpend({ ...row, estimatedCalls: 0 }),
        align: 'right',
        style: (row) => (row.unpricedCalls > 0 ? 'yellow' : undefined),
      },
      ...(totals.estimatedCalls
        ? [{ title: 'ESTIMATE', cell: formatEstimate, align: 'right', style: 'magenta' } as const]
        : []),
      barColumn(measure.name === 'Tokens' ? 'BY TOKENS' : '', screen.width < 110 ? 10 : 24, rows, measure.amountsOf),
    ],
    rows,
    total,
    notes: usageNotes(report),
    fields: [
      ...by,
      ...(by.includes('session') || by.includes('conversation') ? ['title'] : []),
      ...TOTALS_FIELDS.filter((field) => field !== 'unmeteredCalls'),
      ...(hasEstimate ? ['estimatedCost', 'estimatedCalls'] : []),
      // Last, so that the other columns keep their places.
      ...(totals.unmeteredCalls > 0 ? ['unmeteredCalls'] : []),
    ],
  };
}

export interface Measure {
  name: 'Spend' | 'Tokens';
  amountsOf: (figures: UsageFigures) => [recorded: number, estimated: number];
  format: (amount: number) => string;
}

/** Bars show money, unless most calls have no price: they would then make those look free. */
export function measureOf(totals: UsageFigures): Measure {
  return spendOf(totals) > 0 && unknownCalls(totals) <= totals.calls / 2
    ? { name: 'Spend', amountsOf: ({ cost, estimatedCost = 0 }) => [cost, estimatedCost], format: formatDollars }
    : { name: 'Tokens', amountsOf: ({ totalTokens }) => [totalTokens, 0], format: formatCompact };
}

/** The share of all that the model was given which came from the cache. */
export function formatCacheHits({ input, cacheRead, cacheWrite }: UsageFigures): string {
  const given = input + cacheRead + cacheWrite;
  return given === 0 ? '–' : formatShare(cacheRead / given);
}

export function formatEstimate(figures: UsageFigures): string {
  if (!figures.estimatedCalls) return figures.unpricedCalls > 0 ? 'no price' : '–';
  return `~${formatDollars(figures.estimatedCost ?? 0)}${unknownCalls(figures) > 0 ? '+' : ''}`;
}

function usageNotes({ rows, totals, unpricedModels }: UsageReport): string[] {
  if (rows.length === 0) return ['No model calls.'];
  const { calls, unpricedCalls, estimatedCalls } = totals;
  if (unpricedCalls === 0) return [];
  const models = unpricedModels
    .slice(0, MAX_NAMED_MODELS)
    .map(
      ({ provider, model, calls: own }) =>
        `${provider ? `${provider}/` : ''}${model ?? 'unknown'} (${plural(own, 'call')})`,
    );
  if (unpricedModels.length > models.length) models.push(plural(unpricedModels.length - models.length, 'more model'));
  const advice =
    estimatedCalls === undefined ? 'Leave out --no-estimate for list prices.' : 'Give yours with --prices FILE.';
  return [
    `${formatCount(unpricedCalls)} of ${plural(calls, 'call')} unpriced: no cost was recorded, so the cost shown (+) is too low.`,
    ...(estimatedCalls
      ? [`The estimate (~) prices ${formatCount(estimatedCalls)} of them, and is not part of the cost.`]
      : []),
    ...(models.length > 0 ? [`No price for ${models.join(', ')}. ${advice}`] : []),
  ];
}

function nameColumns(dimension: Dimension, by: Dimension[], shortId: ShortId): Column<UsageRow>[] {
  const title = dimension.toUpperCase();
  if (dimension === 'app') return [{ title, cell: ({ app }) => (app ? appBadge(app) : '–') }];
  if (dimension !== 'session' && dimension !== 'conversation') {
    return [{ title, cell: (row) => row[dimension] ?? '–', ...(!isTimeDimension(dimension) && { shrinksTo: 16 }) }];
  }
  const id: Column<UsageRow> = { title, cell: (row) => shortId(row[dimension] ?? ''), style: 'dim' };
  if (dimension === 'session' && by.includes('conversation')) return [id];
  return [id, { title: 'TITLE', cell: (row) => row.title ?? '(untitled)', shrinksTo: 18 }];
}
