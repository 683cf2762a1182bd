// The commands that are served as tools, and what a model may give them.

export interface Tool {
  /** For a model, after the command's own description. */
  advice: string;
  /** The report's main list, which `offset` pages through. */
  list: string;
  operand?: { name: string; help: string; isRequired: boolean };
  /** The command writes an event on each line, and not one object. */
  givesEvents?: true;
}

const ESTIMATE = 'For any question of cost, give estimate: true, since Claude Code and Codex log tokens but no cost.';

const ID = 'A session id or the start of one, a session key, or latest. ID@2 is its second conversation';

export const TOOLS = {
  usage: { list: 'rows', advice: `Answers what was spent, in US dollars, and on what. ${ESTIMATE}` },
  sessions: { list: 'sessions', advice: `Gives the ids that show and turns take. ${ESTIMATE}` },
  search: {
    list: 'hits',
    advice:
      'Answers where something was said or solved before. To read a hit, give show its sessionId, and its id as `at`.',
    operand: { name: 'query', help: 'The phrase to find', isRequired: true },
  },
  show: {
    list: 'events',
    advice: 'Sessions are long, so narrow it with last, turn or at.',
    operand: { name: 'id', help: ID, isRequired: true },
    givesEvents: true,
  },
  turns: {
    list: 'turns',
    advice: `With sort: "cost", finds the most expensive prompts. ${ESTIMATE}`,
    operand: { name: 'id', help: ID, isRequired: false },
  },
  review: { list: 'waste', advice: `Answers why the bill changed. ${ESTIMATE}` },
  limits: { list: 'limits', advice: 'Answers how much of a subscription is left.' },
} satisfies Record<string, Tool>;

export type ToolName = keyof typeof TOOLS;

/**
 * The flags that only select, group or order. Any other is for the person who starts the server, so that a new flag which
 * names a file or unmasks a secret is never offered by accident.
 */
export const OFFERED_FLAGS = new Set([
  'app',
  'project',
  'agent',
  'kind',
  'channel',
  'session',
  'since',
  'until',
  'timezone',
  'no-archive',
  'by',
  'rollup',
  'sort',
  'limit',
  'conversations',
  'estimate',
  'no-estimate',
  'regex',
  'all-words',
  'ignore-case',
  'case-sensitive',
  'role',
  'tool',
  'last',
  'turn',
  'at',
  'all',
]);
