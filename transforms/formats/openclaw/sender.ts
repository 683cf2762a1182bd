import type { MessageEvent } from '../../events.js';
import { asObject, asText, defined, type JsonObject } from '../../json-fields.js';
import { contentText } from '../../rules/content.js';
import { readEnvelopeSender } from './envelope-sender.js';
import { unwrap } from './envelopes.js';

/** Who wrote a user message. Later releases store that beside it, and earlier ones in its text. */
export function readSender(message: JsonObject): MessageEvent['sender'] {
  const { senderId, senderName, senderUsername } = asObject(message.__openclaw) ?? {};
  const id = typeof senderId === 'number' ? String(senderId) : asText(senderId);
  const name = asText(senderName) ?? asText(senderUsername);
  if ((id ?? name) !== undefined) return defined({ id, name });
  return message.role === 'user' ? readEnvelopeSender(unwrap(contentText(message.content))).sender : undefined;
}
