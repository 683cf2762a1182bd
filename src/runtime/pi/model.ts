import { getEnvApiKey, getModels, getProviders, type Api, type KnownProvider, type Model } from '@mariozechner/pi-ai';
import { SDK_API, SDK_PROVIDER } from '../../../transforms/formats/claude-sdk/pi-entries.js';
import { undatedModel } from '../../../transforms/formats/claude-sdk/turn-spend.js';
import { asText } from '../../../transforms/json-fields.js';
import { DEFAULT_MODEL, type Settings } from '../settings.js';

/** The model from Pi's catalogue. Claude models that are newer than the catalogue work too, but have no price. */
export function findModel({ provider, baseUrl }: Settings, id: string): Model<Api> {
  const models: Model<Api>[] = getModels(provider as KnownProvider);
  if (models.length === 0) throw new TypeError(`Pi has no provider "${provider}". Use: ${getProviders().join(', ')}.`);
  const named = (name: string) => models.find((model) => model.id === name);
  const known = named(id) ?? named(undatedModel(id)) ?? models.find((model) => undatedModel(model.id) === id);
  const like = known ?? (provider === SDK_PROVIDER ? named(DEFAULT_MODEL) : undefined);
  if (!like) throw new TypeError(`Pi has no ${provider} model "${id}". Use: ${models.map((m) => m.id).join(', ')}.`);
  const cost = known?.cost ?? { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  return { ...like, id, cost, baseUrl: baseUrl ?? like.baseUrl };
}

export function findApiKey({ provider, apiKey, env }: Settings): string {
  // Pi looks in `process.env`, which a host that gave its own variables does not want.
  const key = apiKey ?? (env === process.env ? getEnvApiKey(provider) : undefined);
  if (key !== undefined) return key;
  const advice = provider === SDK_PROVIDER ? 'Set ANTHROPIC_API_KEY, or pass apiKey' : 'Pass apiKey';
  throw new Error(`No API key for ${provider}. ${advice}.`);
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
