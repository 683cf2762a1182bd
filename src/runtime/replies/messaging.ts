// What the agent's own tools have sent to people, so that the host does not send it again.
import { asObject, asText, defined, type JsonObject } from '../../../transforms/json-fields.js';
import { withText, type ReplyPayload } from './reply-text.js';

export interface MessagingTarget {
  tool: string;
  provider: string;
  accountId?: string;
  to: string;
}

interface Send {
  text: string | undefined;
  target?: MessagingTarget | undefined;
}

const MAX_KEPT = 200;

/** A shorter text could be part of another by chance. */
const MIN_REPEAT_LENGTH = 10;

const SEND_ACTIONS = new Set<unknown>(['send', 'thread-reply']);

/** The actions of a tool that is named after its channel. */
const CHANNEL_ACTIONS = new Set<unknown>(['sendMessage', 'threadReply']);

/** Not failures, but nothing was sent. */
const UNSENT_STATUSES = new Set<unknown>(['approval-pending', 'forbidden']);

export class Messaging {
  readonly texts: string[] = [];
  readonly targets: MessagingTarget[] = [];
  readonly #held = new Map<string, Send & { isDryRun: boolean }>();

  hold(callId: string, toolName: string, input: unknown): void {
    const send = readSend(toolName, asObject(input) ?? {});
    if (send) this.#held.set(callId, { ...send, isDryRun: asObject(input)?.dryRun === true });
  }

  /** Commits the call's text and target if its output shows success. */
  settle(callId: string, isError: boolean, details: unknown): void {
    const send = this.#held.get(callId);
    this.#held.delete(callId);
    if (!send || !wasDelivered(isError, asObject(details) ?? {}, send.isDryRun)) return;
    if (send.text !== undefined && this.texts.push(send.text) > MAX_KEPT) this.texts.shift();
    if (send.target && this.targets.push(send.target) > MAX_KEPT) this.targets.shift();
  }

  /** What is left of a reply once the text that has been sent is taken out. */
  unsent(reply: ReplyPayload): ReplyPayload | undefined {
    const text = comparable(reply.text);
    const repeats = (sent: string) =>
      Math.min(text.length, sent.length) >= MIN_REPEAT_LENGTH && (text.includes(sent) || sent.includes(text));
    return this.texts.map(comparable).some(repeats) ? withText(reply, '') : reply;
  }
}

/** Where a tool says how the delivery went, that decides: part of a send can arrive although the call failed. */
export function wasDelivered(isError: boolean, details: JsonObject, isDryRun: boolean): boolean {
  const delivery = asObject(details.messageDelivery);
  if (delivery) return delivery.status === 'settled' && (!isError || delivery.partialDelivery === true);
  if (isError || isDryRun || details.dryRun === true) return false;
  return details.ok !== false && !UNSENT_STATUSES.has(details.status);
}

function readSend(tool: string, input: JsonObject): Send | undefined {
  const field = (name: string) =>
    asText(typeof input[name] === 'number' ? String(input[name]) : asText(input[name])?.trim());
  const text = asText(input.content) ?? asText(input.message);
  const action = field('action');
  // OpenClaw reads only `to`, although the schema of its tool offers `target`.
  const recipient = field('to') ?? field('target');
  const target = (provider: string, to: string | undefined) =>
    to === undefined
      ? undefined
      : defined({ tool, provider: provider.toLowerCase(), accountId: field('accountId'), to: to.toLowerCase() });

  if (tool === 'sessions_send') return { text };
  if (tool === 'message') {
    if (!SEND_ACTIONS.has(action)) return undefined;
    return { text, target: target(field('provider') ?? field('channel') ?? tool, recipient) };
  }
  const thread = action === 'threadReply' ? field('channelId') : undefined;
  const to = thread === undefined ? recipient : `channel:${thread}`;
  return CHANNEL_ACTIONS.has(action) && to !== undefined ? { text, target: target(tool, to) } : undefined;
}

function comparable(text: string): string {
  return text
    .toLowerCase()
    .replace(/\p{Emoji_Presentation}|\p{Extended_Pictographic}|\ufe0f|\u200d/gu, '')
    .replace(/\s+/g, ' ')
    .trim();
}
