import type { Command } from './command.js';

interface Listing {
  about: string;
  /** Its output never goes to a pager, as when it writes things as they happen. */
  unpaged?: true;
  /** Commands load on demand, so that none pays for another's libraries. */
  load(): Promise<{ command: Command }>;
  /** The words that its operand can be, for the shells. */
  operands?: readonly string[];
  /** Commands with flags of their own, named by the word that follows its name. */
  subcommands?: Record<string, Listing>;
}

export const COMMANDS: Record<string, Listing> = {
  browse: { about: "Browse every app's sessions, live", unpaged: true, load: () => import('./commands/browse.js') },
  sessions: { about: 'List sessions, newest first', load: () => import('./commands/sessions.js') },
  show: { about: 'Show one conversation', load: () => import('./commands/show.js') },
  tail: { about: 'Follow sessions as they are written', unpaged: true, load: () => import('./commands/tail.js') },
  usage: { about: 'Total tokens and cost', load: () => import('./commands/usage.js') },
  review: {
    about: "Show where the last 7 days' cost went, and what was wasted",
    load: () => import('./commands/review.js'),
  },
  prices: { about: 'Show the prices of the models in use, or update them', load: () => import('./commands/prices.js') },
  turns: { about: 'List prompts, with what each led to and cost', load: () => import('./commands/turns.js') },
  explain: { about: 'Show why a session cost what it did', load: () => import('./commands/explain.js') },
  activity: {
    about: 'List files changed, commands run and messages sent',
    load: () => import('./commands/activity.js'),
  },
  alerts: { about: 'Report loops, failing agents and budgets', load: () => import('./commands/alerts.js') },
  archive: {
    about: 'Keep the logs after the apps delete them',
    unpaged: true,
    load: () => import('./commands/archive.js'),
  },
  forget: { about: 'Stop reporting deleted logs', unpaged: true, load: () => import('./commands/forget.js') },
  export: {
    about: 'Write tables for other programs, or send OpenTelemetry traces',
    unpaged: true,
    operands: ['calls', 'turns', 'tools', 'sessions'],
    load: () => import('./commands/export.js'),
    subcommands: {
      otlp: {
        about: 'Send turns to an OpenTelemetry collector as traces',
        unpaged: true,
        load: () => import('./commands/export-otlp.js'),
      },
    },
  },
  limits: { about: 'Show how much of each plan is used', load: () => import('./commands/limits.js') },
  statusline: {
    about: "Print Claude Code's status line",
    unpaged: true,
    load: () => import('./commands/statusline.js'),
  },
  search: { about: 'Find text in conversations', load: () => import('./commands/search.js') },
  tools: { about: 'Show how often each tool ran and failed', load: () => import('./commands/tools.js') },
  check: { about: 'List the damage in transcripts', load: () => import('./commands/check.js') },
  mcp: { about: 'Serve the reports to an agent, over MCP', unpaged: true, load: () => import('./commands/mcp.js') },
  run: { about: 'Run one agent turn on the Claude SDK or Pi', unpaged: true, load: () => import('./commands/run.js') },
  completions: {
    about: 'Write completions for bash, zsh or fish',
    unpaged: true,
    operands: ['bash', 'zsh', 'fish'],
    load: () => import('./commands/completions.js'),
  },
};

/** The command that the arguments begin with, and the arguments that are left for it. */
export function findCommand(args: string[], among = COMMANDS): { listing: Listing; rest: string[] } | undefined {
  const [name = '', ...rest] = args;
  if (!Object.hasOwn(among, name)) return undefined;
  const listing = among[name]!;
  return findCommand(rest, listing.subcommands ?? {}) ?? { listing, rest };
}
