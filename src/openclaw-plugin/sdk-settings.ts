// From the model, key and limits that OpenClaw has chosen to the settings of the SDK driver.
import { defined } from '../../transforms/json-fields.js';
import { withDefaults, type Settings } from '../runtime/settings.js';
import { workspaceOf, type AttemptParams } from './attempt-params.js';

/** What a process needs to start and to reach the network. The gateway's other variables hold its secrets. */
const INHERITED =
  /^(?:PATH|HOME|USERPROFILE|SystemRoot|TMPDIR|TE?MP|TZ|LANG|(?:HTTPS?|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(?:FILE|DIR))$/i;

const OAUTH_TOKEN = /^sk-ant-oat/;

export function sdkSettings(params: AttemptParams, systemPrompt: string, folder: string, isKept: boolean): Settings {
  const { model, resolvedApiKey: key = '', thinkLevel, contextTokenBudget } = params;
  const env = defined({
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
    CLAUDE_CONFIG_DIR: folder,
    CLAUDE_CODE_MAX_OUTPUT_TOKENS: model.maxTokens?.toString(),
    [OAUTH_TOKEN.test(key) ? 'CLAUDE_CODE_OAUTH_TOKEN' : 'ANTHROPIC_API_KEY']: key,
  });
  return withDefaults({
    workspaceDir: workspaceOf(params),
    model: params.modelId,
    thinkLevel: thinkLevel === 'ultra' ? 'max' : thinkLevel,
    systemPrompt,
    // OpenClaw takes the address with or without the version, which the SDK always adds.
    baseUrl: model.baseUrl?.replace(/\/v1\/?$/, ''),
    env,
    sdkOptions: {
      persistSession: isKept,
      settingsDelivery: 'initialize',
      settings: defined({ autoCompactWindow: contextTokenBudget }),
    },
  });
}
