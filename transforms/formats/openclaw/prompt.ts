// OpenClaw wraps what people type in envelopes, and writes user messages of its own. This tells them apart.
import { needleOf } from '../../fields/scanner.js';
import { mayHold } from '../../fields/span.js';
import type { LazyBlock } from '../../lazy-events.js';
import type { Prompt } from '../../rules/prompt.js';
import { readEnvelopeSender } from './envelope-sender.js';
import { CHANNEL_ENVELOPE, unwrap } from './envelopes.js';

/** Every heartbeat prompt holds this, in some case, so other messages can be skipped without being read. */
const HEARTBEAT_HINT = 'heartbeat';
const HEARTBEAT_NEEDLE = needleOf(HEARTBEAT_HINT);

const HEARTBEAT =
  /^(?:\[OpenClaw heartbeat poll\]|Read HEARTBEAT\.md(?: if it exists(?:[.\n]| \(|$)|\.?$|[^]*(?:HEARTBEAT_OK|Follow it strictly)))/;
const CRON = /^\[cron:([^\s\]]+) ?((?:[^[\]\n]{0,200}\[[^[\]\n]{0,200}\]){0,4}[^[\]\n]*|[^\]\n]*)\]/;
const SUBAGENT = /^\[Subagent (?:Context|Task)\]/;
const SUBAGENT_TASK = /(?:^|\n)\[Subagent Task\]:?/;
/** But not a sentence about a folder, such as `/tmp is full`. */
const COMMAND =
  /^\/(?!(?:tmp|etc|usr|var|opt|srv|mnt|bin|dev|home|root|boot|proc|data|api)\s)[a-z][\w:-]*(?:@\w+)?(?:\s|$)/i;

/** Each goes on far enough that a person who asks about such a message does not match. */
const SYSTEM = new RegExp(
  `^(?:${[
    String.raw`A new session was started via /new or /reset(?:\.| while bootstrap|$)`,
    String.raw`A (?:subagent task|background task|cron job) "[^]{0,2000}?" just (?:completed|finished|failed|timed out)`,
    String.raw`A background task (?:completed|finished)\. (?:Keep internal|Use this result|Process the)`,
    String.raw`Pre-compaction memory flush(?: turn)?\.`,
    'An async command (?:you ran earlier (?:has )?completed|the user already approved)',
    String.raw`An async command did not run\.`,
    String.raw`A scheduled reminder has been triggered\.`,
    String.raw`OpenClaw runtime (?:event\.|context (?:\(internal\)|for the (?:active|immediately)))`,
    String.raw`\[OpenClaw (?:exec completion|cron wake|session event|room event)\]`,
    String.raw`\[(?:Inter-session|Internal task|Bootstrap pending|System Message|Startup context)`,
  ].join('|')})`,
);

export function mayBeHeartbeat(blocks: LazyBlock[]): true | undefined {
  return blocks.some((block) => block.type === 'text' && mayHold(block.text, HEARTBEAT_NEEDLE)) || undefined;
}

export function readPrompt(text: string, provenance?: string): Prompt {
  const unwrapped = unwrap(text);
  const { words } = readEnvelopeSender(unwrapped);
  if (HEARTBEAT.test(words) && text.toLowerCase().includes(HEARTBEAT_HINT)) return { origin: 'heartbeat', words };
  const cron = CRON.exec(words);
  if (cron) return { origin: 'cron', words, cronName: cron[2]?.trim() || cron[1] };
  if (SUBAGENT.test(words)) return { origin: 'subagent', words: words.split(SUBAGENT_TASK)[1]?.trim() ?? '' };
  const isMachineMade = provenance === 'inter_session' || provenance === 'internal_system';
  if (isMachineMade || SYSTEM.test(words)) return { origin: 'system', words };
  const channel = unwrapped.envelopes.flatMap((envelope) => CHANNEL_ENVELOPE.exec(envelope)?.[1] ?? [])[0];
  return { origin: COMMAND.test(words) ? 'command' : 'person', words, channel: channel?.toLowerCase() };
}
