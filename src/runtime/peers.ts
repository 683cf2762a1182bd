import { existsSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { errorCode } from '../disk/errors.js';
import { isWithin } from '../disk/paths.js';
import type { Runtime } from './driver.js';
import type { RuntimeName } from './params.js';

/** Today's Pi needs Node 22.19. */
const RUNS_CURRENT_PI = process.versions.node.localeCompare('22.19', 'en', { numeric: true }) >= 0;

const RUNTIMES = {
  csdk: {
    title: 'Claude SDK',
    peers: ['@anthropic-ai/claude-agent-sdk@0.3', '@modelcontextprotocol/sdk@1'],
    load: () => import('./csdk/driver.js'),
  },
  pi: {
    title: 'Pi',
    peers: ['coding-agent', 'agent-core', 'ai'].map((name) =>
      RUNS_CURRENT_PI ? `@earendil-works/pi-${name}@1.10` : `@mariozechner/pi-${name}@0.73`,
    ),
    load: () => import('./pi/driver.js'),
  },
};

/** Only the modules under `csdk/` and `pi/` import peers, and only this imports those. */
export async function loadRuntime(name: RuntimeName): Promise<Runtime> {
  const { title, peers, load } = RUNTIMES[name];
  try {
    return (await load()).runtime;
  } catch (cause) {
    if (errorCode(cause) !== 'ERR_MODULE_NOT_FOUND') throw cause;
    const advice = `Run: ${installCommand()} ${peers.join(' ')}`;
    throw new Error(`The ${title} runtime needs packages that are not installed. ${advice}`, { cause });
  }
}

/** A peer is found only if it is installed where this package is. */
function installCommand(): string {
  const [project = ''] = resolve(import.meta.dirname, '../../..').split(`${sep}node_modules${sep}`);
  if (!existsSync(join(project, 'package.json'))) return 'npm install -g';
  return isWithin(project, process.cwd()) ? 'npm install' : `npm install --prefix "${project}"`;
}
