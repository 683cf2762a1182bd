// Where OpenClaw keeps its state, by its own rules.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { asObject, asText } from '../../../transforms/json-fields.js';

/** The current name, then those of earlier releases. */
const NAMES = ['openclaw', 'clawdbot', 'moltbot', 'moldbot'];

/** The candidates in order of preference: OpenClaw uses the first that exists. */
export function stateFolderCandidates(profile?: string, env = process.env): string[] {
  if (profile !== undefined) return [profileFolder(profile, env)];
  const override = env.OPENCLAW_STATE_DIR?.trim() || env.CLAWDBOT_STATE_DIR?.trim();
  if (override) return [expandHome(override, openClawHome(env))];
  const named = env.OPENCLAW_PROFILE?.trim();
  const usual = NAMES.map((name) => join(openClawHome(env), `.${name}`));
  return [...new Set([...(named ? [profileFolder(named, env)] : []), ...usual])];
}

/** The `session.store` setting: the path of an index elsewhere, in which `{agentId}` may stand. */
export async function movedStore(stateFolder: string): Promise<string | undefined> {
  const file = NAMES.map((name) => join(stateFolder, `${name}.json`)).find(existsSync);
  try {
    const text = file === undefined ? '' : readFileSync(file, 'utf8');
    if (!/\bstore\b/.test(text)) return undefined;
    const config: unknown = (await import('json5')).default.parse(text);
    const store = asText(asObject(asObject(config)?.session)?.store);
    return store && expandHome(store, openClawHome(process.env), stateFolder);
  } catch {
    // OpenClaw does not start on a config that it cannot read, so such a config has moved nothing.
    return undefined;
  }
}

export function expandHome(path: string, home = userHome(process.env), base = '.'): string {
  return resolve(
    base,
    path.replace(/^~(?=$|[\\/])/, () => home),
  );
}

function profileFolder(profile: string, env: NodeJS.ProcessEnv): string {
  return join(openClawHome(env), profile.toLowerCase() === 'default' ? '.openclaw' : `.openclaw-${profile}`);
}

function openClawHome(env: NodeJS.ProcessEnv): string {
  const home = env.OPENCLAW_HOME?.trim();
  return home ? expandHome(home, userHome(env)) : userHome(env);
}

function userHome(env: NodeJS.ProcessEnv): string {
  return env.HOME?.trim() || env.USERPROFILE?.trim() || homedir();
}
