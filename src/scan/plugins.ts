// The modules that `--plugin` names. Each thread loads them for itself.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { addedFormats, registerFormat } from '../../transforms/formats/registry.js';
import { messageOf } from '../../transforms/json-fields.js';

/** A worker only decodes, so it has no use for these. */
const UNUSED = { registerAdapter() {}, registerApp() {} };

/** The module that added each format. */
const modules = new WeakMap<object, string>();

/** A plugin's default export is a function, which is given the registries of this copy of the package. */
export async function loadPlugin(
  file: string,
  registries: Record<keyof typeof UNUSED, unknown> = UNUSED,
): Promise<void> {
  try {
    if (!existsSync(file)) throw new Error('no such file');
    const { default: plugin } = (await import(pathToFileURL(resolve(file)).href)) as { default?: unknown };
    if (typeof plugin !== 'function') throw new Error('its default export is not a function');
    const register: typeof registerFormat = (format) => {
      registerFormat(format);
      modules.set(format, resolve(file));
    };
    await plugin({ ...registries, registerFormat: register });
  } catch (cause) {
    throw new Error(`Cannot load the plugin ${file}: ${messageOf(cause)}`, { cause });
  }
}

/** What a worker must load to have this thread's formats. Undefined where a program registered one itself. */
export function formatModules(): string[] | undefined {
  const files = addedFormats().map((format) => modules.get(format));
  return files.every((file) => file !== undefined) ? [...new Set(files)] : undefined;
}
