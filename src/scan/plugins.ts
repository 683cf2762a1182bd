// The modules that `--plugin` names. Each thread loads them for itself.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { addedFormats, registerFormat } from '../../transforms/formats/registry.js';
import { messageOf } from '../../transforms/json-fields.js';
import { addedReaders } from '../sources/registry.js';

/** The module that added each format, and each reader of sources. */
const modules = new WeakMap<object, string>();

/** A plugin's default export is a function, which is given the registries of this copy of the package. */
export async function loadPlugin(
  file: string,
  registries: Record<'registerAdapter' | 'registerApp', unknown>,
): Promise<void> {
  try {
    if (!existsSync(file)) throw new Error('no such file');
    const { default: plugin } = (await import(pathToFileURL(resolve(file)).href)) as { default?: unknown };
    if (typeof plugin !== 'function') throw new Error('its default export is not a function');
    const before = new Set(addedParts());
    await plugin({ ...registries, registerFormat });
    for (const part of addedParts()) if (!before.has(part)) modules.set(part, resolve(file));
  } catch (cause) {
    throw new Error(`Cannot load the plugin ${file}: ${messageOf(cause)}`, { cause });
  }
}

/** What a worker must load to read as this thread does. Undefined where a program registered a part itself. */
export function pluginModules(): string[] | undefined {
  const files = addedParts().map((part) => modules.get(part));
  return files.every((file) => file !== undefined) ? [...new Set(files)] : undefined;
}

function addedParts(): object[] {
  return [...addedFormats(), ...addedReaders()];
}
