// Files that were compressed where they lay. Apps know each by its plain name, and readers go by its bytes.
import type { Dirent } from 'node:fs';
import { join } from 'node:path';

/** An archive holds many files, and a database cannot be read as a stream. */
const COMPRESSED = /(?<=.)(?<!\.(?:tar|sqlite|db))\.(?:gz|gzip|zst|zstd)$/;

/** The name or path that a file had before it was compressed. */
export function plainName(name: string): string {
  return name.includes('.gz') || name.includes('.zst') ? name.replace(COMPRESSED, '') : name;
}

/** The compressed files of the folders that a listing has read. */
export class CompressedFiles {
  /** By plain path, the files that hold it. A plain one comes first. */
  readonly #forms = new Map<string, string[]>();
  readonly #taken = new Set<string>();

  /** Adds an entry under the plain name of each compressed file, unless the folder has one. Mutates `entries`. */
  addPlainEntries(folder: string, entries: Dirent[]): Dirent[] {
    const compressed = entries.filter((entry) => plainName(entry.name) !== entry.name && !entry.isDirectory());
    if (compressed.length === 0) return entries;
    const names = new Set(entries.map(({ name }) => name));
    for (const entry of compressed) {
      const name = plainName(entry.name);
      const path = join(folder, name);
      this.#forms.set(path, [...(this.#forms.get(path) ?? (names.has(name) ? [path] : [])), join(folder, entry.name)]);
      if (!names.has(name)) entries.push(Object.assign(Object.create(entry) as Dirent, { name }));
      names.add(name);
    }
    return entries;
  }

  /** The file that holds what this path did. */
  find(path: string): string {
    return this.#forms.get(path)?.[0] ?? path;
  }

  /** All the forms of a file, the first time that any of them is asked for. Undefined if none is compressed. */
  take(path: string): string[] | undefined {
    if (this.#forms.size === 0) return undefined;
    const plain = plainName(path);
    const forms = this.#forms.get(plain);
    if (!forms) return undefined;
    if (this.#taken.has(plain)) return [];
    this.#taken.add(plain);
    return forms;
  }
}
