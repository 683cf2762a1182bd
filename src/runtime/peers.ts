import { existsSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { messageOf } from '../../transforms/json-fields.js';
import { errorCode } from '../disk/errors.js';
import type { Runtime } from './driver.js';
import type { RuntimeName } from './params.js';

const RUNTIMES = {
  csdk: {
    title: 'Claude SDK',
    peers: ['@anthropic-ai/claude-agent-sdk@0.3', '@modelcontextprotocol/sdk@1'],
    load: () => import('./csdk/driver.js'),
  },
  pi: {
    title: 'Pi',
    peers: ['@mariozechner/pi-coding-agent@0.73', '@mariozechner/pi-agent-core@0.73', '@mariozechner/pi-ai@0.73'],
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
    const missing = /package '(.+?)'/.exec(messageOf(cause))?.[1] ?? 'a package';
    const advice = `Run: ${installCommand()} ${peers.join(' ')}`;
    throw new Error(`The ${title} runtime needs ${missing}, which is not installed. ${advice}`, { cause });
  }
}

/** A peer is found only if it is installed where this package is. */
function installCommand(): string {
  const [project = ''] = resolve(import.meta.dirname, '../../..').split(`${sep}node_modules${sep}`);
  if (!existsSync(join(project, 'package.json'))) return 'npm install -g';
  return `${process.cwd()}${sep}`.startsWith(project + sep) ? 'npm install' : `npm install --prefix "${project}"`;
}
