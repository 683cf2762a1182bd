import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { registerFormat } from '../../transforms/formats/registry.js';
import { messageOf } from '../../transforms/json-fields.js';
import { registerAdapter } from '../adapter/factories.js';
import { registerApp } from '../apps/registry.js';

/** A plugin's default export is a function, which is given the registries of this copy of the package. */
export async function loadPlugin(file: string): Promise<void> {
  try {
    if (!existsSync(file)) throw new Error('no such file');
    const { default: plugin } = (await import(pathToFileURL(resolve(file)).href)) as { default?: unknown };
    if (typeof plugin !== 'function') throw new Error('its default export is not a function');
    await plugin({ registerAdapter, registerApp, registerFormat });
  } catch (cause) {
    throw new Error(`Cannot load the plugin ${file}: ${messageOf(cause)}`, { cause });
  }
}
