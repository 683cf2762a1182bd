import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';

export function expandHome(path: string, home = userHome(process.env), base = '.'): string {
  return resolve(
    base,
    path.replace(/^~(?=$|[\\/])/, () => home),
  );
}

export function userHome(env = process.env): string {
  return env.HOME?.trim() || env.USERPROFILE?.trim() || homedir();
}

export function isFolder(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
  } catch {
    return false;
  }
}

/** A transcript's file name without its extensions. */
export function stemOfFile(name: string): string {
  return name.replace(/\.(?:nd)?json.*$/, '');
}
