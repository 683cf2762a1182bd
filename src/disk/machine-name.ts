// What this machine is called in archives, exports and `--by machine`.
import { existsSync, readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { writeAtomically } from './atomic-write.js';
import { dataFolder } from './data-folder.js';

const names = new Map<string, string>();

/** The name in its own archive, since a laptop's host name can change with the network; else its host name. */
export function thisMachine(): string {
  const file = join(dataFolder(), 'machine');
  if (!names.has(file)) names.set(file, (existsSync(file) && readFileSync(file, 'utf8').trim()) || hostname());
  return names.get(file)!;
}

export function keepMachineName(name: string): void {
  const file = join(dataFolder(), 'machine');
  if (!existsSync(file) || thisMachine() !== name) writeAtomically(file, [`${name}\n`]);
  names.set(file, name);
}
