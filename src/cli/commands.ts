import type { Command } from './command.js';

interface Listing {
  about: string;
  /** Commands load on demand, so that none pays for another's libraries. */
  load(): Promise<{ command: Command }>;
}

export const COMMANDS: Record<string, Listing> = {
  sessions: { about: 'List sessions, newest first', load: () => import('./commands/sessions.js') },
  show: { about: 'Show one conversation', load: () => import('./commands/show.js') },
  tail: { about: 'Follow sessions as they are written', load: () => import('./commands/tail.js') },
  usage: { about: 'Total tokens and cost', load: () => import('./commands/usage.js') },
  run: { about: 'Run one agent turn on the Claude SDK or Pi', load: () => import('./commands/run.js') },
};
