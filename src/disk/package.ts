// The package's own files, found the same way from source, from the build and from a bundle.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

let root: string | undefined;

export function packageFile(path: string): string {
  root ??= dirname(createRequire(import.meta.url).resolve('clawparse/package.json'));
  return join(root, path);
}

export function packageVersion(): string {
  return (JSON.parse(readFileSync(packageFile('package.json'), 'utf8')) as { version: string }).version;
}
