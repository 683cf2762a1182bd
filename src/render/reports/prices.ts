import { RATE_NAMES } from '../../prices/price.js';
import type { PriceReport, PriceRow } from '../../reports/prices.js';
import { formatCount, plural } from '../figures.js';
import type { Sheet } from '../sheet.js';
import type { Column } from '../text/table.js';

/** A model's rates for a long prompt are a line of their own. */
type Line = PriceRow & { above?: number };

// oxfmt-ignore
const FIELDS = [
  'provider', 'model', 'serviceTier', 'inferenceGeo', 'above', 'calls', 'unpricedCalls', ...RATE_NAMES, 'varies', 'source',
  'listedAs',
];

export function pricesSheet(report: PriceReport): Sheet<Line> {
  const { models } = report;
  const first = (cell: (row: Line) => string) => (row: Line) => (row.above === undefined ? cell(row) : '');
  const rate = (title: string, field: (typeof RATE_NAMES)[number], optional?: number): Column<Line> => ({
    title,
    cell: (row) => formatRate(row[field]),
    align: 'right',
    ...(optional && { optional }),
  });
  const fee = (title: string, field: 'request' | 'webSearch'): Column<Line>[] =>
    models.some((row) => row[field])
      ? [{ ...rate(title, field, 4), cell: (row) => formatRate(row[field] || null) }]
      : [];
  return {
    title: 'Prices',
    columns: [
      { title: 'PROVIDER', cell: first(({ provider }) => provider ?? '–'), style: 'dim', optional: 2 },
      { title: 'MODEL', cell: nameOf, style: ({ above }) => (above === undefined ? undefined : 'dim'), shrinksTo: 22 },
      { title: 'CALLS', cell: first(({ calls }) => formatCount(calls)), align: 'right', optional: 3 },
      rate('INPUT', 'input'),
      rate('OUTPUT', 'output'),
      rate('READ', 'cacheRead'),
      rate('WRITE', 'cacheWrite', 1),
      rate('WRITE 1H', 'cacheWrite1h', 5),
      ...fee('SEARCH', 'webSearch'),
      ...fee('CALL', 'request'),
      {
        title: 'SOURCE',
        cell: first((row) => sourceOf(row, report)),
        style: ({ source, unpricedCalls }) => (source === null && unpricedCalls > 0 ? 'yellow' : 'dim'),
      },
    ],
    rows: models.flatMap((row) => [row, ...row.longContext.map((rates) => ({ ...row, ...rates }))]),
    notes: models.length === 0 ? ['No model calls.'] : notesOf(report),
    fields: FIELDS,
    record: (row) => (row.above === undefined ? row : { ...row, calls: undefined, unpricedCalls: undefined }),
  };
}

function nameOf({ model, serviceTier, inferenceGeo, varies, above }: Line): string {
  if (above !== undefined) return `└ prompt over ${formatCount(above / 1000)}k`;
  const billing = [serviceTier, inferenceGeo].filter(Boolean).join(', ');
  return `${model ?? '(unnamed)'}${billing && ` (${billing})`}${varies ? '*' : ''}`;
}

/** A package goes by its bare name, which the notes spell out. */
function sourceOf({ source, unpricedCalls }: PriceRow, { stored, bundled }: PriceReport): string {
  if (source === null) return unpricedCalls > 0 ? 'no price' : 'costs recorded';
  if (source === stored?.from) return 'stored list';
  return bundled.sources.includes(source) ? source.replace(/^.*\/| .*$/g, '') : source;
}

/** With cents, and the further digits that it needs. */
function formatRate(dollars: number | null): string {
  return dollars === null ? '–' : `$${dollars.toFixed(4).replace(/0{1,2}$/, '')}`;
}

function notesOf({ models, bundled, stored }: PriceReport): string[] {
  const missing = models.filter(({ source }) => source === null).reduce((sum, row) => sum + row.unpricedCalls, 0);
  return [
    "Dollars for a million tokens, for calls that recorded no cost. READ and WRITE are the cache's; a fee is for one.",
    models.some(({ varies }) => varies) && '* Varies by date or time of day. These are the rates at its latest call.',
    stored &&
      `Stored list: ${plural(stored.models, 'model')} from ${stored.from}, on ${stored.updatedAt.slice(0, 10)}.`,
    `Bundled: ${bundled.sources.join(' and ')}, of ${bundled.updatedAt.slice(0, 10)}.`,
    missing > 0 && `No price for ${plural(missing, 'call')}. Try "clawparse prices update", or give --prices FILE.`,
  ].filter((note) => typeof note === 'string');
}
