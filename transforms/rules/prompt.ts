// Who or what wrote a user message, and its own words.

export const PROMPT_ORIGINS = ['person', 'command', 'cron', 'subagent', 'heartbeat', 'system'] as const;

export type PromptOrigin = (typeof PROMPT_ORIGINS)[number];

export interface Prompt {
  origin: PromptOrigin;
  /** The message without its envelopes. */
  words: string;
  cronName?: string | undefined;
  /** The channel that an envelope named. */
  channel?: string | undefined;
}
