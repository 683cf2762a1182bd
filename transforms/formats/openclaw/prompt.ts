// OpenClaw wraps what people type in envelopes, and writes user messages of its own. This tells them apart.
import type { Prompt } from '../../rules/prompt.js';

/** Every heartbeat prompt holds this, in some case, so other messages can be passed over without being read. */
export const HEARTBEAT_HINT = 'heartbeat';

const HEARTBEAT = /^(?:\[OpenClaw heartbeat poll\]|Read HEARTBEAT\.md)/;
const CRON = /^\[cron:([^\s\]]+) ?((?:[^[\]\n]{0,200}\[[^[\]\n]{0,200}\]){0,4}[^[\]\n]*|[^\]\n]*)\]/;
const COMMAND = /^\/[a-z][\w:-]*(?:@\w+)?(?:\s|$)/i;
const SYSTEM = new RegExp(
  `^(?:${[
    'A new session was started via',
    'A (?:subagent|background) task "',
    'Pre-compaction memory flush',
    'An async command (?:you ran|the user)',
    'A scheduled reminder has been triggered',
    'OpenClaw runtime context',
    String.raw`\[(?:Inter-session|Internal task|Bootstrap pending|System Message|Startup context)`,
  ].join('|')})`,
);

const CHANNELS =
  'Telegram|WhatsApp|Discord|Slack|Signal|iMessage|BlueBubbles|WebChat|Matrix|Teams|Google Chat|Mattermost|Feishu|LINE|IRC|Zalo';
const CHANNEL_ENVELOPE = new RegExp(String.raw`^\[(${CHANNELS}) (?:[^[\]\n]|\[[^[\]\n]*\]){0,300}\]`);

/** What can stand before the words, in any order. */
const PREFIXES = [
  CHANNEL_ENVELOPE,
  // A time, alone or after a sender.
  /^\[[^\]\n]{0,200}\d{4}-\d\d-\d\d[ T]\d\d:\d\d[^\]\n]{0,40}\]/,
  /^System(?: \(untrusted\))?: \[[^\n]*(?:\nSystem(?: \(untrusted\))?:[^\n]*)*/,
  // A heading of metadata, and its fenced block.
  /^[^\n]{0,100}(?:\(untrusted[^)\n]{0,60}\):|⟦openclaw:ctx⟧:?)[ \t]*\r?\n```[\s\S]*?\n```/,
  /^[^\n]{0,100}⟦openclaw:ctx⟧:?(?:\r?\n[^\r\n]+)*/,
  /^\[media attached[^\n]*?\](?=\s|$)/,
  /^To send an image back, [^\n]*/,
  /^<media:\w+>/,
  /^\[Bootstrap pending\][\s\S]*?\n\r?\n/,
  /^\[Queued [^\]\n]*\]/,
  /^---\r?\nQueued #\d+[^\n]*/,
];

/** What can stand after the words. */
const SUFFIX = /(?:^|\n)(?:\[message_id: |\[from: |Untrusted context \(metadata|---\r?\nQueued #|Begin\. Execute the )/;

const CURRENT_MESSAGE = '[Current message - respond to this]';
const SUBAGENT_TASK = /(?:^|\n)\[Subagent Task\]:?/;
const INTERNAL_CONTEXT = /<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>[\s\S]*?(?:<<<END_OPENCLAW_INTERNAL_CONTEXT>>>|$)/g;

/** More envelopes than any release writes; it bounds the work on hostile text. */
const MAX_PREFIXES = 32;

export function readPrompt(text: string, provenance?: string): Prompt {
  const { words, channel } = stripEnvelopes(text);
  if (HEARTBEAT.test(words) && text.toLowerCase().includes(HEARTBEAT_HINT)) return { origin: 'heartbeat', words };
  const cron = CRON.exec(words);
  if (cron) return { origin: 'cron', words, cronName: cron[2]?.trim() || cron[1] };
  if (words.startsWith('[Subagent ')) return { origin: 'subagent', words: words.split(SUBAGENT_TASK)[1]?.trim() ?? '' };
  const isMachineMade = provenance === 'inter_session' || provenance === 'internal_system';
  if (isMachineMade || SYSTEM.test(words)) return { origin: 'system', words };
  return { origin: COMMAND.test(words) ? 'command' : 'person', words, channel };
}

function stripEnvelopes(text: string): { words: string; channel: string | undefined } {
  const current = text.lastIndexOf(CURRENT_MESSAGE);
  let words = (current < 0 ? text : text.slice(current + CURRENT_MESSAGE.length)).replace(INTERNAL_CONTEXT, '').trim();
  let channel: string | undefined;
  for (let round = 0; round < MAX_PREFIXES; round++) {
    channel ??= CHANNEL_ENVELOPE.exec(words)?.[1]?.toLowerCase();
    const prefix = PREFIXES.find((pattern) => pattern.test(words));
    if (!prefix) break;
    words = words.replace(prefix, '').trimStart();
  }
  const end = words.search(SUFFIX);
  return { words: end < 0 ? words : words.slice(0, end).trimEnd(), channel };
}
