import type { MessageEvent } from '../../events.js';
import { asObject, asText, defined, type JsonObject } from '../../json-fields.js';

/** Who wrote a user message, where OpenClaw stored that beside it. */
export function readSender(message: JsonObject): MessageEvent['sender'] {
  const { senderId, senderName, senderUsername } = asObject(message.__openclaw) ?? {};
  const id = typeof senderId === 'number' ? String(senderId) : asText(senderId);
  const name = asText(senderName) ?? asText(senderUsername);
  return (id ?? name) === undefined ? undefined : defined({ id, name });
}
