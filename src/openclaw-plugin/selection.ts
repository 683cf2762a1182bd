// Which turns this harness takes. One that it cannot run as configured goes to OpenClaw's built-in loop.
import { SDK_API, SDK_PROVIDER } from '../../transforms/formats/claude-sdk/pi-entries.js';
import type { HostConfig } from './attempt-params.js';
import { mcpObstacle, type ExpandGroups } from './mcp/config.js';

export const HARNESS_ID = 'claude-sdk';

/** The build fills these in, from the manifest and from the calls in the bundle. */
declare const TESTED_OPENCLAW: string;
declare const HOST_FUNCTIONS: string[];

export interface Route {
  provider: string;
  requestedRuntime: string;
  modelProvider?: { api?: string; requestTransportOverrides?: string };
}

type Support =
  | { supported: true; priority: number }
  | { supported: false; reason: string; fallbackRuntime: 'openclaw' };

export function supports(
  route: Route,
  config: HostConfig,
  env: NodeJS.ProcessEnv,
  warn: (message: string) => void,
  expand: ExpandGroups,
): Support {
  const variable = env.CLAWCODE_RUNTIME?.trim().toLowerCase();
  const isChosen = route.requestedRuntime === HARNESS_ID || variable === HARNESS_ID || variable === 'csdk';
  const reason = isChosen
    ? (obstacleTo(route, config) ?? mcpObstacle(config, expand))
    : `CLAWCODE_RUNTIME is not ${HARNESS_ID}`;
  if (reason === undefined) return { supported: true, priority: 100 };
  // OpenClaw also asks about names that are no provider's, and then gives no route.
  if (isChosen && route.modelProvider?.api) warn(`${HARNESS_ID} leaves turns to the built-in loop: ${reason}.`);
  return { supported: false, reason, fallbackRuntime: 'openclaw' };
}

function obstacleTo({ provider, modelProvider = {} }: Route, { plugins }: HostConfig): string | undefined {
  const { api = SDK_API, requestTransportOverrides } = modelProvider;
  if (provider !== SDK_PROVIDER || api !== SDK_API) return `the SDK cannot use the provider "${provider}" (${api})`;
  if (requestTransportOverrides === 'present') {
    return "the SDK cannot apply the provider's own headers, proxy, TLS or request parameters";
  }
  const engine = plugins?.slots?.contextEngine ?? 'legacy';
  return engine === 'legacy' ? undefined : `the SDK cannot use the context engine "${engine}"`;
}

/** The harness API is experimental. A function that has gone must not first be missed in the middle of a turn. */
export function checkHost(host: { OPENCLAW_VERSION?: string }, api: { registerAgentHarness?: unknown }): void {
  const missing = HOST_FUNCTIONS.filter((name) => !(name in host));
  if (!api.registerAgentHarness) missing.push('registerAgentHarness');
  if (missing.length === 0) return;
  const version = host.OPENCLAW_VERSION ?? 'of this version';
  throw new Error(
    `The ${HARNESS_ID} plugin needs ${missing.join(', ')}, which OpenClaw ${version} lacks. ` +
      `It was tested with OpenClaw ${TESTED_OPENCLAW}.`,
  );
}
