import { openClawApp } from '../apps/openclaw/index.js';
import { Store, type StoreOptions } from '../store/store.js';
import { AppAdapter } from './app-adapter.js';

/** OpenClaw's sessions, of every release. */
export class OpenClawAdapter extends AppAdapter {
  declare readonly id: 'openclaw';
  declare readonly name: 'OpenClaw';
  declare readonly icon: '🐾';

  constructor(options: StoreOptions = {}) {
    super(openClawApp, new Store({ ...options, app: openClawApp.id }));
  }
}
