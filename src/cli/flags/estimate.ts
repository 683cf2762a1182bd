import { readFileSync } from 'node:fs';
import { causeOf } from '../../disk/errors.js';
import type { EstimateOptions } from '../../reports/usage/call-figures.js';
import type { Prices } from '../../prices/estimator.js';
import { CliError, type Flags, type Values } from '../command.js';
import type { OutputFormat } from './format.js';
import { warn } from '../output/streams.js';

export const priceFlags = {
  prices: { value: 'FILE', help: 'Estimate with your own prices first: JSON, dollars a million tokens' },
  'no-estimate': { help: 'Do not estimate the unpriced calls' },
} as const satisfies Flags;

export const estimateFlags = {
  estimate: { help: 'Add list prices for calls with no recorded cost, as text reports do' },
  ...priceFlags,
} as const satisfies Flags;

/** Whether a format is for people, who get the estimate without asking. */
export function isForPeople(format: OutputFormat): boolean {
  return format !== 'json' && format !== 'csv';
}

export async function estimateOptionsOf(
  values: Values<typeof estimateFlags>,
  byDefault: boolean,
): Promise<EstimateOptions> {
  if (values['no-estimate'] && (values.estimate || values.prices !== undefined)) {
    throw new CliError('--no-estimate cannot go with --estimate or --prices.');
  }
  const prices = values.prices === undefined ? undefined : await readPrices(values.prices);
  const estimate = !values['no-estimate'] && (values.estimate || byDefault);
  // So that a damaged list is said as the CLI's other warnings are, and not as Node's.
  if (estimate || prices) (await import('../../prices/stored-list.js')).readStoredList(warn);
  return { estimate, prices };
}

async function readPrices(file: string): Promise<Prices> {
  const { checkPrices } = await import('../../prices/price.js');
  // JSON5, as OpenClaw's configuration is, so that prices can be pasted from there.
  const { default: json5 } = await import('json5');
  try {
    return checkPrices(json5.parse(readFileSync(file, 'utf8')));
  } catch (error) {
    const advice = error instanceof SyntaxError ? '. It should hold one JSON object, with a price for each model.' : '';
    throw new CliError(`Cannot use the prices in ${file}: ${causeOf(error)}${advice}`);
  }
}
