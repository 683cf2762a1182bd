// Where OpenClaw keeps its state and its configuration, by its own rules.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expandHome, isFolder, userHome } from '../../disk/paths.js';

/** The current name, then those of earlier releases. */
const NAMES = ['openclaw', 'clawdbot', 'moltbot', 'moldbot'];
const STATE_FOLDER_NAME = new RegExp(String.raw`^\.(?:${NAMES.join('|')})(?:-|$)`);

/** Each profile's folder, or else the one that OpenClaw would use: the first to exist. If none does, all of them. */
export function stateFolders(profiles: string[], env = process.env): string[] {
  if (profiles.length > 0) return profiles.map((profile) => profileFolder(profile, env));
  const candidates = stateFolderCandidates(env);
  const found = candidates.find(isFolder) ?? fallbackStateFolder(env);
  return found === undefined ? candidates : [found];
}

/** With no state folder, a configuration elsewhere can still name a store. Its folder then stands in for one. */
export function fallbackStateFolder(env = process.env): string | undefined {
  const config = namedConfig(env);
  return config && existsSync(config) && !stateFolderCandidates(env).some(isFolder) ? dirname(config) : undefined;
}

export function hasStateFolderName(path: string): boolean {
  return STATE_FOLDER_NAME.test(basename(path));
}

/** A copy may have lost its leading dot. */
export function isNamedAsState(path: string): boolean {
  return hasStateFolderName(path) || NAMES.includes(basename(path));
}

/** `OPENCLAW_CONFIG_PATH` goes with the state folder that the environment selects, and not with a copy or a profile. */
export function configFileOf(stateFolder: string, env = process.env): string | undefined {
  const named = namedConfig(env);
  if (named !== undefined && stateFolders([], env).includes(stateFolder)) return named;
  return NAMES.map((name) => join(stateFolder, `${name}.json`)).find(existsSync);
}

export function openClawHome(env = process.env): string {
  const home = env.OPENCLAW_HOME?.trim();
  return home ? expandHome(home, userHome(env)) : userHome(env);
}

function stateFolderCandidates(env: NodeJS.ProcessEnv): string[] {
  const override = env.OPENCLAW_STATE_DIR?.trim() || env.CLAWDBOT_STATE_DIR?.trim();
  if (override) return [expandHome(override, openClawHome(env))];
  const named = env.OPENCLAW_PROFILE?.trim();
  const usual = NAMES.map((name) => join(openClawHome(env), `.${name}`));
  return [...new Set([...(named ? [profileFolder(named, env)] : []), ...usual])];
}

function namedConfig(env: NodeJS.ProcessEnv): string | undefined {
  const path = env.OPENCLAW_CONFIG_PATH?.trim() || env.CLAWDBOT_CONFIG_PATH?.trim();
  return path ? expandHome(path, openClawHome(env)) : undefined;
}

/** The profile whose state folder holds the path, unless that is the default one. */
export function profileOf(path: string): string | undefined {
  return /[\\/]\.openclaw-(\w[\w-]*)[\\/]/.exec(path)?.[1];
}

function profileFolder(profile: string, env: NodeJS.ProcessEnv): string {
  return join(openClawHome(env), profile.toLowerCase() === 'default' ? '.openclaw' : `.openclaw-${profile}`);
}
