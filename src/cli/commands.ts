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
  search: { about: 'Find text in conversations', load: () => import('./commands/search.js') },
  tools: { about: 'Show how often each tool ran and failed', load: () => import('./commands/tools.js') },
  check: { about: 'List the damage in transcripts', load: () => import('./commands/check.js') },
  run: { about: 'Run one agent turn on the Claude SDK or Pi', load: () => import('./commands/run.js') },
};
