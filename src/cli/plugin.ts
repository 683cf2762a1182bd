import { registerAdapter } from '../adapter/factories.js';
import { registerApp } from '../apps/registry.js';
import { loadPlugin as load } from '../scan/plugins.js';

export function loadPlugin(file: string): Promise<void> {
  return load(file, { registerAdapter, registerApp });
}
