// From a host's parameters to the values that a runtime works with, checked before anything is written.
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { SDK_PROVIDER } from '../../transforms/formats/claude-sdk/pi-entries.js';
import { aliasOf } from '../../transforms/rules/model-ids.js';
import { asText } from '../../transforms/json-fields.js';
import type { RunParams, RuntimeName, SessionParams, ThinkLevel } from './params.js';

export const DEFAULT_MODEL = 'claude-sonnet-5-6';
/** In dollars for a million tokens, as the SDK lists it. Pi's catalogues are older than the model. */
export const DEFAULT_MODEL_PRICES = { input: 2, output: 10, cacheRead: 0.1, cacheWrite: 2.5 };

export const THINK_LEVELS: readonly ThinkLevel[] = [
  'off',
  'minimal',
  'low',
  'medium',
  'high',
  'xhigh',
  'adaptive',
  'max',
];

/** The SDK's own default is 10, with which a wrong key takes three minutes to fail. */
export const DEFAULT_RETRIES = 3;

const DEFAULT_SYSTEM_PROMPT = 'You are a helpful assistant.';

const RUNTIMES = new Map<string, RuntimeName>([
  ['pi', 'pi'],
  ['csdk', 'csdk'],
  ['claude-sdk', 'csdk'],
]);

export interface Settings {
  workspaceDir: string;
  provider: string;
  model: string;
  fallbackModel: string | undefined;
  thinkLevel: ThinkLevel;
  systemPrompt: string;
  apiKey: string | undefined;
  baseUrl: string | undefined;
  maxRetries: number;
  env: Record<string, string | undefined>;
  sdkOptions: Record<string, unknown>;
  hasToolPolicy: boolean;
}

export function chooseRuntime({ runtime, env = process.env }: Pick<RunParams, 'runtime' | 'env'>): RuntimeName {
  const asked = runtime ?? asText(env.CLAWCODE_RUNTIME?.trim()) ?? 'pi';
  const chosen = RUNTIMES.get(asked.toLowerCase());
  if (chosen) return chosen;
  const source = runtime === undefined ? ' in CLAWCODE_RUNTIME' : '';
  throw new TypeError(`Unknown runtime "${asked}"${source}. Use: ${[...RUNTIMES.keys()].join(', ')}.`);
}

export function resolveSettings(params: SessionParams): Settings {
  checkParams(params);
  return withDefaults(params);
}

export function withDefaults(params: Omit<SessionParams, 'sessionId' | 'sessionFile'>): Settings {
  const { env = process.env, thinkLevel = 'off', maxRetries = DEFAULT_RETRIES, sdkOptions = {} } = params;
  const provider = asText(params.provider) ?? SDK_PROVIDER;
  const model = asText(params.model) ?? DEFAULT_MODEL;
  // The SDK finds Bedrock's id for an alias itself, but Pi would send it as it is.
  const fallback = params.fallbackModel ?? (provider === 'amazon-bedrock' ? undefined : aliasOf(model));
  // Anthropic's key must never go to another provider.
  const variables = provider === SDK_PROVIDER ? env : {};
  return {
    workspaceDir: resolve(params.workspaceDir),
    provider,
    model,
    fallbackModel: fallback === model ? undefined : asText(fallback),
    thinkLevel,
    systemPrompt: [params.systemPrompt, params.extraSystemPrompt].filter(asText).join('\n\n') || DEFAULT_SYSTEM_PROMPT,
    apiKey: asText(params.apiKey) ?? asText(variables.ANTHROPIC_API_KEY),
    baseUrl: asText(params.baseUrl) ?? asText(variables.ANTHROPIC_BASE_URL),
    maxRetries,
    env,
    sdkOptions: params.disableTools ? { ...sdkOptions, tools: [], mcpServers: {} } : sdkOptions,
    hasToolPolicy: Boolean(params.toolPolicy?.allow?.length || params.toolPolicy?.deny?.length),
  };
}

function checkParams(params: SessionParams): void {
  const { workspaceDir, timeoutMs = 1, maxRetries = 0, thinkLevel = 'off' } = params;
  for (const name of ['sessionId', 'sessionFile', 'workspaceDir'] as const) {
    if (asText(params[name]) === undefined) throw new TypeError(`A run needs a ${name}.`);
  }
  if (!statSync(workspaceDir, { throwIfNoEntry: false })?.isDirectory()) {
    throw new TypeError(`The workspace ${workspaceDir} is not a folder. Create it first.`);
  }
  if (!(timeoutMs > 0)) throw new TypeError(`timeoutMs must be above zero, not ${timeoutMs}.`);
  if (!Number.isInteger(maxRetries) || maxRetries < 0) {
    throw new TypeError(`maxRetries must be a whole number, not ${maxRetries}.`);
  }
  if (!THINK_LEVELS.includes(thinkLevel)) {
    throw new TypeError(`Unknown thinkLevel "${thinkLevel}". Use: ${THINK_LEVELS.join(', ')}.`);
  }
}

export function checkPrompt(text: unknown, images: unknown[] = []): void {
  if (typeof text !== 'string' || (text.trim() === '' && images.length === 0)) {
    throw new TypeError('The prompt is empty. Give some text or an image.');
  }
}
