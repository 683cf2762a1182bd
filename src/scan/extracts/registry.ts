import type { Extract } from './extract.js';

/** By name, so that a worker can load the one that it is asked for. Raise `INDEX_VERSION` when one changes. */
export const EXTRACTS: Record<string, () => Promise<Extract>> = {
  faults: async () => (await import('./faults.js')).faultsExtract,
  'tool-calls': async () => (await import('./tool-calls.js')).toolCallsExtract,
  actions: async () => (await import('./actions.js')).actionsExtract,
  turns: async () => (await import('./turns.js')).turnsExtract,
};
