import { basename } from 'node:path';
import { stemOfFile } from '../disk/paths.js';
import { registerReaders } from '../sources/registry.js';
import type { Source } from '../sources/source.js';
import type { App } from './app.js';
import { claudeCodeApp } from './claude-code/index.js';
import { codexApp } from './codex/index.js';
import { plainName } from './compressed.js';
import { copilotApp } from './copilot/index.js';
import { geminiApp } from './gemini/index.js';
import { openClawApp } from './openclaw/index.js';
import { openCodeApp } from './opencode/index.js';
import { piApp } from './pi/index.js';

/** The first is read where the user names none. */
const BUILT_IN_APPS: App[] = [openClawApp, claudeCodeApp, codexApp, piApp, openCodeApp, geminiApp, copilotApp];

const SHORT_NAMES = new Map([['claude', claudeCodeApp.id]]);

const apps = new Map(BUILT_IN_APPS.map((app) => [app.id, app]));
for (const { sources } of BUILT_IN_APPS) registerReaders(sources, { isBuiltIn: true });

/** Adds an app, or replaces the one with its id. It then has every report, a tail and an adapter. */
export function registerApp(app: App): void {
  const lacking = (['id', 'name', 'icon', 'folders', 'recognizes', 'list'] as const).filter((key) => !app[key]);
  if (lacking.length > 0) throw new TypeError(`registerApp() needs an app with: ${lacking.join(', ')}.`);
  registerReaders(app.sources);
  apps.set(app.id, app);
}

export function allApps(): App[] {
  return [...apps.values()];
}

export function defaultApp(): App {
  return allApps()[0]!;
}

/** All that `appsNamed` takes. */
export function appNames(): string[] {
  return [...new Set([...apps.keys(), ...SHORT_NAMES.keys(), 'all'])];
}

/** `all` stands for every one. */
export function appsNamed(names: string[]): App[] {
  const ids = names.map((name) => (apps.has(name) ? name : (SHORT_NAMES.get(name) ?? name)));
  const unknown = ids.find((id) => id !== 'all' && !apps.has(id));
  if (unknown !== undefined)
    throw new RangeError(`There is no app "${unknown}". Use: ${[...apps.keys()].join(', ')}, all.`);
  return allApps().filter(({ id }) => ids.includes(id) || ids.includes('all'));
}

/** The id to go by until a header gives one. */
export function fallbackId(source: Source): string {
  const name = plainName(basename(source.path));
  return source.sessionId ?? allApps().flatMap((app) => app.idOf?.(name) ?? [])[0] ?? stemOfFile(name);
}
