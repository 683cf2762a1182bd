// Where OpenClaw keeps its state, by its own rules.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { asObject, asText } from '../../../transforms/json-fields.js';
import { expandHome, isFolder, userHome } from '../../disk/paths.js';

/** The current name, then those of earlier releases. */
const NAMES = ['openclaw', 'clawdbot', 'moltbot', 'moldbot'];

/** Each profile's folder, or else the one that OpenClaw would use: the first to exist. If none does, all of them. */
export function stateFolders(profiles: string[], env = process.env): string[] {
  if (profiles.length > 0) return profiles.map((profile) => profileFolder(profile, env));
  const candidates = stateFolderCandidates(env);
  const found = candidates.find(isFolder);
  return found === undefined ? candidates : [found];
}

function stateFolderCandidates(env: NodeJS.ProcessEnv): string[] {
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

function profileFolder(profile: string, env: NodeJS.ProcessEnv): string {
  return join(openClawHome(env), profile.toLowerCase() === 'default' ? '.openclaw' : `.openclaw-${profile}`);
}

function openClawHome(env: NodeJS.ProcessEnv): string {
  const home = env.OPENCLAW_HOME?.trim();
  return home ? expandHome(home, userHome(env)) : userHome(env);
}
