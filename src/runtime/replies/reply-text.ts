// What a model writes for OpenClaw rather than for the reader: tagged thinking, and directives.
import { defined } from '../../../transforms/json-fields.js';

export interface ReplyPayload {
  text: string;
  mediaUrls?: string[];
  audioAsVoice?: boolean;
  replyToId?: string;
  /** The reply carried a `[[reply_to...]]` tag. */
  replyToTag?: boolean;
  replyToCurrent?: boolean;
  isReasoning?: boolean;
}

export interface SplitText {
  visible: string;
  thinking: string;
  /** A think tag is still open. */
  isThinking: boolean;
}

const SILENT = 'NO_REPLY';
const IS_SILENT = new RegExp(String.raw`^${SILENT}\b|\b${SILENT}\W*$`);

/** Code is matched too, so that what stands inside it is left alone. A fence may still be open. */
const CODE = /```[\s\S]*?(?:```|$)|`[^`\n]*`/;
const TAG = /<\s*(?<close>\/?)\s*(?<name>think(?:ing)?|thought|antthinking|final)\s*>/;
const DIRECTIVE =
  /\[\[\s*(?:(?<current>reply_to_current)|reply_to\s*:\s*(?<id>[^\]\n]+?)|(?<voice>audio_as_voice))\s*\]\] ?/;
const MEDIA =
  /(?<=^|\n)[ \t]*MEDIA:[ \t]*[`"']?(?<url>(?:https?:\/\/|file:\/\/|[~.]*\/|[a-z]:\\)[^\n`"']*)[`"']?[ \t]*\n?/;

const CODE_OR_TAG = new RegExp(`${CODE.source}|${TAG.source}`, 'gi');
const CODE_OR_DIRECTIVE = new RegExp(`${CODE.source}|${DIRECTIVE.source}|${MEDIA.source}`, 'gi');

/** An ending that the next delta may turn into a tag, a directive or code. */
const UNFINISHED = /(?:<\/?[a-z]{0,11}|\[(?:\[[^\]\n]{0,200}\]?)?|(?<=^|\n)(?:ME?D?I?A?|MEDIA:[^\n]*))$/;

export function splitThinking(text: string, startsThinking = false): SplitText {
  const split = { visible: '', thinking: '', isThinking: startsThinking };
  let from = 0;
  const keep = (to: number) => (split[split.isThinking ? 'thinking' : 'visible'] += text.slice(from, to));
  for (const { 0: tag, index, groups = {} } of text.includes('<') ? text.matchAll(CODE_OR_TAG) : []) {
    if (groups.name === undefined) continue;
    keep(index);
    from = index + tag.length;
    if (groups.name.toLowerCase() !== 'final') split.isThinking = groups.close === '';
  }
  keep(text.length);
  return split;
}

/** Text that is still streaming, without an ending whose meaning is not yet known. */
export function settledPart(text: string): string {
  return SILENT.startsWith(text.trim()) ? '' : text.replace(UNFINISHED, '');
}

/** Undefined where nothing is left to deliver. */
export function readReplyText(visible: string): ReplyPayload | undefined {
  const reply: ReplyPayload = { text: '' };
  let from = 0;
  for (const { 0: directive, index, groups = {} } of visible.matchAll(CODE_OR_DIRECTIVE)) {
    const { current, id, voice, url } = groups;
    if ((current ?? id ?? voice ?? url) === undefined) continue;
    reply.text += visible.slice(from, index);
    from = index + directive.length;
    if (url) (reply.mediaUrls ??= []).push(url.trim());
    if (voice) reply.audioAsVoice = true;
    if (current) reply.replyToCurrent = true;
    if (id) reply.replyToId = id;
    if (current ?? id) reply.replyToTag = true;
  }
  const text = (reply.text + visible.slice(from)).trim();
  return withText(reply, IS_SILENT.test(text) ? '' : text);
}

/** Undefined if that leaves the reply with neither text nor media. */
export function withText(reply: ReplyPayload, text: string): ReplyPayload | undefined {
  return text === '' && !reply.mediaUrls ? undefined : defined({ ...reply, text });
}
