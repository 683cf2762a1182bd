// The package's own files, found the same way from source, from the build and from a bundle.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

/** Defined by the bundler. */
declare const IS_BUNDLED: boolean | undefined;

let root: string | undefined;

export function packageFile(path: string): string {
  return join((root ??= findRoot()), path);
}

function findRoot(): string {
  // The CLI's bundle stands in dist/bin, and need not wait for Node's resolver to load.
  if (typeof IS_BUNDLED === 'boolean') return join(import.meta.dirname, '../..');
  return dirname(createRequire(import.meta.url).resolve('clawparse/package.json'));
}

export function packageVersion(): string {
  return (JSON.parse(readFileSync(packageFile('package.json'), 'utf8')) as { version: string }).version;
}
