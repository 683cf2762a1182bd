// What OpenClaw and its plugins put around the words that a person typed. Each pattern asks for more than an opening
// phrase, so that words which merely begin the same way are left alone.

export interface Unwrapped {
  words: string;
  /** What stood before and after the words, piece by piece. */
  envelopes: string[];
}

const CHANNELS =
  'Telegram|WhatsApp|Discord|Slack|Signal|iMessage|BlueBubbles|WebChat|Matrix|Teams|Google Chat|Mattermost|Feishu|LINE|IRC|Zalo';
const DATE_AND_TIME = String.raw`\d{4}-\d\d-\d\d[ T]\d\d:\d\d`;

/** The channel, then the chat and the time. A time, an id or a handle tells it from `[Matrix algebra]`. */
export const CHANNEL_ENVELOPE = new RegExp(
  String.raw`^\[(${CHANNELS}) (?=[^\n]{0,300}?(?:\d\d:\d\d|\bid:|[+#@]\w)[^\]\n]{0,300}\])((?:[^[\]\n]|\[[^[\]\n]{0,100}\]){0,300})\]`,
);
/** A heading, and its fenced block. */
export const METADATA_BLOCK =
  /^([^\n]{0,100})(?:\(untrusted[^)\n]{0,60}\):|⟦openclaw:ctx⟧:?)[ \t]*\r?\n```\w*([\s\S]*?)\n```/;

/** What can stand before the words, in any order. */
const PREFIXES = [
  CHANNEL_ENVELOPE,
  // A time after a weekday or a sender, or with its zone. A pasted line of a log has neither.
  new RegExp(String.raw`^\[(?:[^\]\n]{1,200} ${DATE_AND_TIME}[^\]\n]{0,40}|${DATE_AND_TIME} [A-Z][^\]\n]{0,40})\]`),
  /^System(?: \(untrusted\))?: \[[^\]\n]{0,40}\d\d:\d\d[^\n]*(?:\nSystem(?: \(untrusted\))?:[^\n]*)*/,
  METADATA_BLOCK,
  /^[^\n]{0,100}⟦openclaw:ctx⟧:?(?:\r?\n[^\r\n]+)*/,
  // The heading of a plugin's tagged block.
  /^(?:Context|Untrusted context \([^)\n]{0,100}\)):[ \t]*\r?\n(?=<[a-z]+[_-])/,
  /^Delivery: (?:to send a message, use the `|Final assistant text is not|No visible reply is delivered)[^\n]*/,
  /^\[message_id: [^\]\n]{1,200}\]/,
  /^\[media attached[^\n]*?\](?=\s|$)/,
  /^To send an image back, (?:prefer|use) the message tool[^\n]*/,
  /^<media:\w+>/,
  /^\[Bootstrap pending\][\s\S]*?\n\r?\n/,
  /^\[Queued (?:\w+ )?messages?\b[^\]\n]*\]/,
  /^---\r?\nQueued #\d+[^\n]*/,
];

/** What can stand after the words. */
const SUFFIX =
  /(?:^|\n)(?:\[(?:message_id|from): [^\n]{1,300}\](?=\r?\n|$)|Untrusted context \(metadata|Context: ⟦openclaw:ctx⟧|---\r?\nQueued #|Begin\. Execute the assigned)/;

/** Ends a group's history. */
const CURRENT_MESSAGE = /(?:^|\n)\[Current message - respond to this\]/;
const INTERNAL_CONTEXT = /<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>[\s\S]*?(?:<<<END_OPENCLAW_INTERNAL_CONTEXT>>>|$)/g;

const OPENING_TAG = /^<([A-Za-z][\w:.-]{0,63})(?:\s[^<>]{0,1000})?>/;
/** Markup that people paste and ask about. */
const HTML_TAG =
  /^(?:html|head|body|div|span|[abipu]|em|strong|code|pre|h[1-6]|[ou]l|li|table|t[rdh]|form|button|select|label|script|style|svg|nav|main|header|footer|section|article|template|blockquote)$/i;
/** So is a component, as JSX names it. */
const COMPONENT_TAG = /^[A-Z][a-z][A-Za-z\d.]*$/;
/** As `relevant-memories` is. One that wraps the person's own words is not. */
const PLUGIN_TAG = /^(?!user[_-](?:query|request|message|input|prompt)).+[_-]|^skill$/;

/** More envelopes than any release writes; it bounds the work on hostile text. */
const MAX_PREFIXES = 32;

let last: { text: string; unwrapped: Unwrapped } | undefined;

/** A message's sender and its prompt are read one after the other, so the last answer is kept. */
export function unwrap(text: string): Unwrapped {
  if (last?.text !== text) last = { text, unwrapped: takeApart(text) };
  return last.unwrapped;
}

function takeApart(text: string): Unwrapped {
  const envelopes: string[] = [];
  let words = withoutPrefixes(text.replace(INTERNAL_CONTEXT, '').trim(), envelopes);
  const current = words.split(CURRENT_MESSAGE);
  if (current.length > 1) words = withoutPrefixes(current.at(-1)!.trimStart(), envelopes);
  const end = words.search(SUFFIX);
  if (end < 0) return { words, envelopes };
  return { words: words.slice(0, end).trimEnd(), envelopes: [...envelopes, words.slice(end)] };
}

function withoutPrefixes(text: string, envelopes: string[]): string {
  let rest = text;
  for (let round = 0; round < MAX_PREFIXES; round++) {
    const prefix = PREFIXES.find((pattern) => pattern.test(rest))?.exec(rest)?.[0] ?? taggedBlock(rest);
    if (prefix === undefined) break;
    envelopes.push(prefix);
    rest = rest.slice(prefix.length).trimStart();
  }
  return rest;
}

/** A block that a plugin or a skill put first. Under a plain name, it must stand on lines of its own before the words. */
function taggedBlock(text: string): string | undefined {
  const [opening, name = ''] = OPENING_TAG.exec(text) ?? [];
  if (opening === undefined || HTML_TAG.test(name) || COMPONENT_TAG.test(name)) return undefined;
  const closing = `</${name}>`;
  // A block of many lines may mention its own closing tag.
  const onOwnLine = /[\r\n]/.test(text.charAt(opening.length)) ? text.indexOf(`\n${closing}`) + 1 : 0;
  const at = onOwnLine || text.indexOf(closing);
  if (at < 0) return undefined;
  const end = at + closing.length;
  return PLUGIN_TAG.test(name) || /^[ \t]*\r?\n/.test(text.slice(end)) ? text.slice(0, end) : undefined;
}
