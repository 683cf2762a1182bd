// Builds the price table, as src/prices/price-list.ts describes it, from two development dependencies. genai-prices has
// the dates, hours, tiers and aliases, and so comes first. Pi's catalog adds the models that are newer than it.
import { readFileSync, writeFileSync } from 'node:fs';
import { calcPrice, waitForUpdate } from '@pydantic/genai-prices';

/** `@earendil-works/pi-ai`, under a name that the runtime does not take for its peer. None of its code is run. */
const PI = 'node_modules/pi-ai-models';
const GENAI = 'node_modules/@pydantic/genai-prices';

/** The lists that Pi names otherwise. Its prices for Z.AI's mainland plan are those of the international one. */
const PI_PROVIDERS = {
  'amazon-bedrock': 'aws',
  'cloudflare-workers-ai': 'cloudflare',
  'google-vertex': 'google',
  'openai-codex': 'openai',
  xai: 'x-ai',
  'zai-coding-cn': null,
};

/** Neither source has all of these makers' own lists. Vercel's gateway passes their prices on with no markup. */
const FROM_GATEWAY = ['zai', 'alibaba'];
/** What Z.AI charges for the cache reads that the gateway leaves out. */
const CACHE_READS = { 'zai/glm-4.7': 0.11, 'zai/glm-5': 0.2 };

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));
const round = (number) => Number(number.toPrecision(10));
const escape = (text) => text.toLowerCase().replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
const clausesOf = (match) => match.or?.flatMap(clausesOf) ?? [match];
const periodsIn = ({ prices }) => (Array.isArray(prices) ? prices : [{ prices }]);
const baseOf = (rate) => rate?.base ?? rate;

/** The source of a regular expression, for a name in lower case. */
function patternOf(match) {
  const [[kind, value]] = Object.entries(match);
  if (kind === 'or') return value.map(patternOf).join('|');
  if (kind === 'and') return `^${value.map((part) => `(?=.*(?:${patternOf(part)}))`).join('')}`;
  if (kind === 'regex') return value;
  const anchors = { equals: ['^', '$'], starts_with: ['^', ''], ends_with: ['', '$'], contains: ['', ''] }[kind];
  if (!anchors) throw new Error(`genai-prices has a new kind of match: ${kind}.`);
  return anchors.join(escape(value));
}

function fromGenai(model) {
  const id = model.id.toLowerCase();
  const clauses = clausesOf(model.match);
  const names = clauses.flatMap(({ equals }) => equals?.toLowerCase() ?? []);
  const patterns = clauses.filter(({ equals }) => equals === undefined);
  const periods = periodsIn(model).map(periodOf);
  // A model can be listed with no price, which does not make it free.
  const isPriced = periods.some(({ price }) => price.input + price.output + (price.request ?? 0) > 0);
  return {
    id,
    names: names.join() === id ? undefined : names,
    pattern: patterns.length > 0 ? patternOf({ or: patterns }) : undefined,
    periods: isPriced ? periods : [],
    multipliers: multipliersOf(model),
    source: 0,
  };
}

function periodOf({ constraint, prices }) {
  if (constraint && !constraint.start_date && !constraint.start_time)
    throw new Error(`genai-prices has a new kind of constraint: ${JSON.stringify(constraint)}.`);
  const priceAt = (tokens) => {
    const rate = (listed) => listed?.tiers?.findLast(({ start }) => tokens >= start)?.price ?? baseOf(listed);
    const fee = (listed) => (listed === undefined ? undefined : round(rate(listed) / 1000));
    return {
      input: rate(prices.input_mtok) ?? 0,
      output: rate(prices.output_mtok) ?? 0,
      cacheRead: rate(prices.cache_read_mtok),
      cacheWrite: rate(prices.cache_write_mtok),
      cacheWrite1h: rate(prices.cache_write_1h_mtok),
      request: fee(prices.requests_kcount),
      webSearch: fee(prices.web_searches_kcount),
    };
  };
  const starts = new Set(Object.values(prices).flatMap((rate) => rate.tiers?.map(({ start }) => start) ?? []));
  const minuteOf = (time) => Date.parse(`1970-01-01T${time}`) / 60_000;
  return {
    from: constraint?.start_date && Date.parse(constraint.start_date),
    minutes: constraint?.start_time && [minuteOf(constraint.start_time), minuteOf(constraint.end_time)],
    price: priceAt(-1),
    longContext:
      starts.size > 0 ? [...starts].sort((a, b) => a - b).map((above) => ({ above, ...priceAt(above) })) : undefined,
  };
}

/** A tier's rates are dated from when they were added to the list, so only their ratio to that day's is kept. */
function multipliersOf(model) {
  const entries = (model.price_variants ?? []).flatMap(({ when, constraint, prices }) => {
    const tier = when.service_tier ?? when.processing;
    const day = constraint?.start_date ?? '';
    const standard = periodsIn(model).findLast((period) => (period.constraint?.start_date ?? '') <= day);
    const ratio = baseOf(prices.input_mtok) / baseOf(standard.prices.input_mtok);
    return tier && ratio > 0 ? [[tier, round(ratio)]] : [];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Pi writes 0 for a rate that it does not have. */
function fromPi(id, cost) {
  const priceOf = ({ input, output, cacheRead, cacheWrite }) => ({
    input,
    output,
    cacheRead: cacheRead || undefined,
    cacheWrite: cacheWrite || undefined,
  });
  const longContext = cost.tiers
    ?.map((tier) => ({ above: tier.inputTokensAbove, ...priceOf(tier) }))
    .sort((a, b) => a.above - b.above);
  return { id: id.toLowerCase(), periods: [{ price: priceOf(cost), longContext }], source: 1 };
}

function piModels(provider) {
  return Object.values(readJson(`${PI}/dist/providers/data/${provider}.json`))
    .flatMap(Object.entries)
    .flatMap(([key, model]) => (key.startsWith('chat:') && model.cost.input > 0 ? [model] : []));
}

/** A pattern can also match a later model or another region's, and then its price is not Pi's. */
function isInGenai(providerId, id, cost) {
  const listed = calcPrice({ input_tokens: 1 }, id, { providerId });
  if (listed?.provider.id !== providerId || listed.total_price === 0) return false;
  if (Array.isArray(listed.model.prices)) return true;
  const names = [listed.model.id, ...clausesOf(listed.model.match).map(({ equals }) => equals)];
  if (names.some((name) => name?.toLowerCase() === id.toLowerCase())) return true;
  const { input_mtok: input, output_mtok: output, cache_read_mtok: cacheRead } = listed.model_price;
  const isSameRead = !cost.cacheRead || baseOf(cacheRead) === cost.cacheRead;
  return baseOf(input) === cost.input && baseOf(output) === cost.output && isSameRead;
}

const providers = await waitForUpdate();
const lists = Object.fromEntries(providers.map(({ id, models }) => [id, models.map(fromGenai)]));

function addFromPi(list, id, cost) {
  const models = (lists[list] ??= []);
  const isAdded = models.some((other) => other.source === 1 && other.id === id.toLowerCase());
  if (!isAdded && !isInGenai(list, id, cost)) models.unshift(fromPi(id, cost));
}

const manifest = readJson(`${PI}/dist/providers/data/.manifest.json`);
for (const provider of Object.keys(manifest.files)
  .map((file) => file.replace(/\.json$/, ''))
  .sort()) {
  const list = provider in PI_PROVIDERS ? PI_PROVIDERS[provider] : provider;
  if (list) for (const { id, cost } of piModels(provider)) addFromPi(list, id, cost);
}
for (const { id, cost } of piModels('vercel-ai-gateway')) {
  const [maker, model] = id.split('/');
  // A fast variant is another host's.
  if (FROM_GATEWAY.includes(maker) && !model.endsWith('-fast'))
    addFromPi(maker, model, { ...cost, cacheRead: cost.cacheRead || CACHE_READS[id] });
}

const [genai, pi] = [GENAI, PI].map((folder) => readJson(`${folder}/package.json`));
const sources = [genai, pi].map(({ name, version }) => `${name} ${version}`);
const patternsOf = (field) =>
  providers.flatMap((provider) => (provider[field] ? [[provider.id, patternOf(provider[field])]] : []));
const head = {
  sources,
  builtAt: manifest.generatedAt,
  providers: patternsOf('provider_match'),
  makers: patternsOf('model_match'),
  fallbacks: Object.fromEntries(providers.map(({ id, fallback_model_providers: others }) => [id, others])),
};
const lines = [JSON.stringify(head), ...Object.entries(lists).map(([id, list]) => `${id}\t${JSON.stringify(list)}`)];

// Pi's package has no licence file, and names the same licence.
if (genai.license !== 'MIT' || pi.license !== 'MIT') throw new Error('A source of prices has changed its licence.');
const licence = readFileSync(`${GENAI}/LICENSE`, 'utf8');
const credit = `Prices are from ${sources.join(' and ')}.\n\n${genai.name}\n\n${licence}\n\n${pi.name}\n\n${licence.replace(/^Copyright.*$/m, `Copyright (c) ${pi.author}`)}`;
writeFileSync('dist/generated/prices.LICENSE.txt', credit);
writeFileSync(
  'dist/generated/prices.js',
  `/*! ${credit}*/\nexport default '${lines.join('\n').replace(/[\\']/g, '\\$&').replaceAll('\n', '\\n')}';\n`,
);
