// Where the user's defaults are kept, and which of them this run took. Unlike config.ts, every command loads this.
import { isAbsolute, join } from 'node:path';
import { userHome } from '../../disk/paths.js';

/** The flags whose values came from the file. */
export const configured = new Set<string>();

export function configFile(): string {
  const { XDG_CONFIG_HOME: named } = process.env;
  return join(named && isAbsolute(named) ? named : join(userHome(), '.config'), 'clawparse', 'config.json');
}

/** `no-cache` for `cache`, and the reverse. */
export function oppositeOf(flag: string): string {
  return flag.startsWith('no-') ? flag.slice(3) : `no-${flag}`;
}
