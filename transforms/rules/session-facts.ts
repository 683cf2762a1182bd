// What entries establish about their session as they go by: its identity, model and title.
import type { EventType } from '../events.js';
import { truncateAtWord } from './clip.js';
import type { Prompt, PromptOrigin } from './prompt.js';

export interface ModelName {
  provider?: string | undefined;
  model?: string | undefined;
}

/** What an estimate needs to know of a call's model. */
export interface ServedBy extends ModelName {
  responseModel?: string | undefined;
  api?: string | undefined;
  /** Dollars for a million input tokens, by the figure that the app logged for the session. */
  loggedRate?: number | undefined;
}

export interface Header extends ModelName {
  id?: string | undefined;
  cwd?: string | undefined;
  parentSession?: string | undefined;
}

const TITLE_LENGTH = 80;

/** Plain JSON, since checkpoints and the index store it. */
export interface SessionFacts extends ModelName {
  id?: string | undefined;
  cwd?: string | undefined;
  version?: number | undefined;
  parentSession?: string | undefined;
  /** The header's time. */
  started?: number | undefined;
  /** Just after the last entry that is marked as copied from its parent. */
  forkedAt?: number | undefined;
  hasHeader?: boolean | undefined;
  hasReply?: boolean | undefined;
  /** The name that the user gave. */
  name?: string | undefined;
  /** From the session's own first prompt; once set, no later prompt changes it. */
  opening?: string | undefined;
  openedBy?: PromptOrigin | undefined;
  channel?: string | undefined;
  /** From the first prompt that is older than the header, as those that a fork copied are. */
  inherited?: string | undefined;
}

/** With every field, so that all have one layout. */
export function noFacts(id?: string): SessionFacts {
  // oxfmt-ignore
  return {
    id, cwd: undefined, version: undefined, parentSession: undefined, started: undefined, forkedAt: undefined,
    hasHeader: undefined, hasReply: undefined, provider: undefined, model: undefined, name: undefined,
    opening: undefined, openedBy: undefined, channel: undefined, inherited: undefined,
  };
}

/** The `customType` of a program's own sum for the session. Its `data` has `totalTokens`, `cost` and `since`. */
export const RUNNING_TOTAL = 'running-total';

/** The `customType` of a copy of its parent that a decoder left out. Its `data` has `from`, `calls` and `totalTokens`. */
export const SKIPPED_COPY = 'skipped-copy';

/** The `customType` that says that the log has only some of the tokens of `data.calls` calls. */
export const PARTIAL_USAGE = 'partial-usage';

const NOT_ENTRIES = new Set<EventType>([
  'limit',
  'delta',
  'tool_progress',
  'run_progress',
  'turn',
  'alert',
  'unknown',
  'diagnostic',
  'summary',
]);

/** Whether the event is part of a transcript, as opposed to a sign of progress or something not understood. */
export function isEntry({ type }: { type: EventType }): boolean {
  return !NOT_ENTRIES.has(type);
}

/** A header starts a new session, unless it is merely late: nothing before it was a header or a reply. */
export function headerStartsNewSession(before: Pick<SessionFacts, 'hasHeader' | 'hasReply'>): boolean {
  return before.hasHeader === true || before.hasReply === true;
}

export function noteHeader(facts: SessionFacts, header: Header, time: number | undefined): void {
  facts.hasHeader = true;
  facts.id = header.id ?? facts.id;
  facts.cwd = header.cwd;
  facts.parentSession = header.parentSession;
  facts.started = time;
  noteModel(facts, header);
}

export function noteModel(facts: SessionFacts, { provider, model }: ModelName): void {
  if (model === undefined) return;
  if (provider !== undefined || model !== facts.model) facts.provider = provider;
  facts.model = model;
}

/** Returns who gave the reply: the model that it names, else the session's current one. */
export function noteReply(facts: SessionFacts, reply: ModelName & { synthetic?: boolean | undefined }): ModelName {
  facts.hasReply = true;
  if (reply.synthetic) return reply;
  noteModel(facts, reply);
  return reply.model !== undefined ? reply : { provider: reply.provider ?? facts.provider, model: facts.model };
}

/** A copied entry shows that the session is a fork, and that the prompts so far were its parent's. */
export function noteCopy(facts: SessionFacts, parent: string, time: number | undefined): void {
  facts.parentSession = parent;
  if (time !== undefined) facts.forkedAt = Math.max(facts.forkedAt ?? 0, time + 1);
  facts.inherited ??= facts.opening;
  facts.opening = undefined;
}

export function noteName(facts: SessionFacts, name: string | undefined): void {
  facts.name = name?.trim() || undefined;
}

export function notePrompt(facts: SessionFacts, prompt: Prompt, time: number | undefined): void {
  if (facts.opening !== undefined) return;
  const title = titleOfPrompt(prompt);
  if (title === undefined) return;
  if (facts.inherited === undefined || facts.parentSession !== undefined) {
    facts.openedBy = prompt.origin;
    facts.channel = prompt.channel;
  }
  if (time !== undefined && time < (facts.started ?? 0)) facts.inherited ??= title;
  else facts.opening = title;
}

/** Undefined for a prompt that cannot name a conversation. */
export function titleOfPrompt({ origin, cronName, words }: Prompt): string | undefined {
  const canName = origin === 'person' || origin === 'subagent' || origin === 'cron';
  return (canName && shorten(cronName ?? words)) || undefined;
}

/** A fork begins with its parent's prompts, so its own first one names it better. */
export function titleOf(facts: SessionFacts, isFork = facts.parentSession !== undefined): string | undefined {
  return facts.name ?? (isFork ? (facts.opening ?? facts.inherited) : (facts.inherited ?? facts.opening));
}

function shorten(words: string): string {
  const line = words
    .slice(0, TITLE_LENGTH * 20)
    .replace(/\s+/g, ' ')
    .trim();
  return truncateAtWord(line, TITLE_LENGTH);
}
