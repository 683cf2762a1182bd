import type { Api, KnownProvider, Model } from '@mariozechner/pi-ai';
import { SDK_API, SDK_PROVIDER } from '../../../transforms/formats/claude-sdk/pi-entries.js';
import { familyOf } from '../../../transforms/rules/model-ids.js';
import { asText } from '../../../transforms/json-fields.js';
import { RunFailure } from '../run-failure.js';
import { DEFAULT_MODEL, DEFAULT_MODEL_PRICES, type Settings } from '../settings.js';
import { ai } from './packages.js';

const NO_PRICES = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

/** The model from Pi's catalogue. Claude models that it does not list work too, but have no price. */
export function findModel({ provider, baseUrl }: Settings, id: string): Model<Api> {
  const models: Model<Api>[] = ai.getModels(provider as KnownProvider);
  if (models.length === 0)
    throw new TypeError(`Pi has no provider "${provider}". Use: ${ai.getProviders().join(', ')}.`);
  const named = (name: string) => models.find((model) => model.id === name);
  const known = named(id) ?? models.find((model) => familyOf(model.id) === familyOf(id));
  const like = known ?? (provider === SDK_PROVIDER ? named(standInFor(id)) : undefined);
  if (!like) throw new TypeError(`Pi has no ${provider} model "${id}". Use: ${models.map((m) => m.id).join(', ')}.`);
  const cost = known?.cost ?? (id === DEFAULT_MODEL ? DEFAULT_MODEL_PRICES : NO_PRICES);
  return { ...like, id, cost, baseUrl: baseUrl ?? like.baseUrl };
}

/** From Claude 5 on, a model takes no budget for thinking. */
export function isAdaptiveOnly(id: string): boolean {
  return /^claude-[a-z]+-[5-9]/.test(id);
}

/** A model of the same kind that both the old catalogue and today's have. */
function standInFor(id: string): string {
  return isAdaptiveOnly(id) ? 'claude-sonnet-4-6' : 'claude-haiku-4-5';
}

export function findApiKey({ provider, apiKey, env }: Settings): string {
  // Pi looks in `process.env`, which a host that gave its own variables does not want.
  const key = apiKey ?? (env === process.env ? ai.getEnvApiKey(provider) : undefined);
  if (key !== undefined) return key;
  const advice = provider === SDK_PROVIDER ? 'Set ANTHROPIC_API_KEY, or pass apiKey' : 'Pass apiKey';
  throw new RunFailure('auth', `No API key for ${provider}. ${advice}.`);
}

/**
 * Anthropic's client, which Pi uses for several providers, adds `ANTHROPIC_AUTH_TOKEN` from `process.env` to every
 * request. A null header removes it. Where Pi sends the key itself as that token, the variable is not read.
 */
export function authHeaders({ provider, env }: Settings, model: Model<Api>, apiKey: string): Record<string, string> {
  if (model.api !== SDK_API || provider === 'github-copilot' || apiKey.includes('sk-ant-oat')) return {};
  const token = provider === SDK_PROVIDER ? asText(env.ANTHROPIC_AUTH_TOKEN) : undefined;
  return { Authorization: token === undefined ? (null as never) : `Bearer ${token}` };
}
