// Who spoke, in the releases that wrote it into the text of a message.
import { asObject, asText, defined, tryParse, type JsonObject } from '../../json-fields.js';
import { CHANNEL_ENVELOPE, METADATA_BLOCK, type Unwrapped } from './envelopes.js';

export interface EnvelopeSender {
  id?: string | undefined;
  name?: string | undefined;
}

/** OpenClaw's own programs, which name themselves where a channel names a person. */
const OWN_CLIENT = /^(?:cli|gateway-client|webchat(?:-ui)?|openclaw-[\w-]+)$/;
const FROM_LINE = /^\n?(?:\[message_id: [^\n]*\n)?\[from: ([^\n]{1,300})\]/;
/** `Ann (100)`, or either part alone. */
const LABEL = /^(.+?) \(([^()\s]*\d[^()\s]*)\)$/;
const SPEAKER = /^([^:\n]{1,100}): /;
const GROUP_CHAT = /\bid:-|@g\.us|#\w|\b(?:group|channel|guild|topic)\b/i;
/** In a channel's envelope, what follows the chat: the time since its last message, and the time. */
const TIMES = /(?:^| )(?:\+\d+[smhd]\b|(?:[A-Z][a-z]{2} )?\d{4}-\d\d-\d\d|\d\d:\d\d).*/;

/** The sender, and the words without the name that a group chat puts before them. */
export function readEnvelopeSender({ words, envelopes }: Unwrapped): { sender?: EnvelopeSender; words: string } {
  if (envelopes.length === 0) return { words };
  const [prefix = '', label] = SPEAKER.exec(words) ?? [];
  const speaker = label === undefined ? undefined : readLabel(label);
  const sender = fromMetadata(envelopes) ?? fromLastLine(envelopes) ?? fromChannel(envelopes, speaker);
  if (!sender || OWN_CLIENT.test(sender.id ?? sender.name ?? '')) return { words };
  const isNamedFirst = speaker && [sender.name, sender.id].includes(speaker.name);
  return { sender, words: isNamedFirst ? words.slice(prefix.length) : words };
}

function fromMetadata(envelopes: string[]): EnvelopeSender | undefined {
  const blocks = envelopes.map((envelope) => METADATA_BLOCK.exec(envelope));
  const fieldsOf = (heading: string): JsonObject =>
    asObject(tryParse(blocks.find((block) => block?.[1]!.startsWith(heading))?.[2] ?? '{}')) ?? {};
  const conversation = fieldsOf('Conversation info');
  const fields = { ...asObject(conversation.sender), ...fieldsOf('Sender') };
  const labelled = readLabel(asText(fields.label) ?? asText(conversation.sender) ?? '');
  const id = asId(fields.id) ?? asId(conversation.sender_id) ?? asText(fields.e164) ?? labelled.id;
  const name = asText(fields.name) ?? asText(fields.username) ?? asText(fields.tag) ?? labelled.name;
  return id === undefined && name === undefined ? undefined : defined({ id, name });
}

function fromLastLine(envelopes: string[]): EnvelopeSender | undefined {
  const label = FROM_LINE.exec(envelopes.at(-1)!)?.[1];
  return label === undefined ? undefined : readLabel(label);
}

/** A direct chat's envelope names the person. A group's names the group, and the speaker comes after it. */
function fromChannel(envelopes: string[], speaker: EnvelopeSender | undefined): EnvelopeSender | undefined {
  const envelope = envelopes.findLast((text) => CHANNEL_ENVELOPE.test(text));
  const chat = CHANNEL_ENVELOPE.exec(envelope ?? '')?.[2]!.replace(TIMES, '');
  if (!chat) return undefined;
  if (speaker?.id !== undefined || GROUP_CHAT.test(chat)) return speaker;
  const [name, id] = chat.split(/(?:^| )(?:user )?id:/);
  return defined({ id, name: asText(name!.replace(/ \(@[^()]*\)$/, '')) });
}

function readLabel(label: string): EnvelopeSender {
  const [, name = label, id] = LABEL.exec(label.slice(0, 300)) ?? [];
  return defined({ id, name: asText(name) });
}

function asId(value: unknown): string | undefined {
  return typeof value === 'number' ? String(value) : asText(value);
}
