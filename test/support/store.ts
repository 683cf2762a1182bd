import { OpenClawAdapter } from '../../src/index.js';
import { tempFolder } from './files.js';

export const RESET = '.reset.2026-03-02T00-00-00.000Z';
export const DELETED = '.deleted.2026-03-02T00-00-00Z';
export const TRIM = '.bak.2026-03-02T00-00-00.000Z';

/** A state folder whose main agent has these files in its `sessions/`. */
export const stateFolder = (files = {}) =>
  tempFolder(
    Object.fromEntries(Object.entries(files).map(([name, content]) => [`agents/main/sessions/${name}`, content])),
  );

export const adapterOf = (...dirs) => new OpenClawAdapter({ dirs, cacheDir: false });

/** Each session's number of calls, by id. */
export const callsById = async (adapter) =>
  Object.fromEntries((await adapter.sessions()).map(({ id, usage }) => [id, usage.calls]));
