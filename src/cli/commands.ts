import type { Command } from './command.js';

interface Listing {
  about: string;
  /** Commands load on demand, so that none pays for another's libraries. */
  load(): Promise<{ command: Command }>;
}

export const COMMANDS: Record<string, Listing> = {
  run: { about: 'Run one agent turn on the Claude SDK or Pi', load: () => import('./commands/run.js') },
};
