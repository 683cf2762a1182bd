import type { MessageEvent } from '../../events.js';
import { valueOf } from '../../fields/span.js';
import { asText, defined } from '../../json-fields.js';
import type { LazyBlock } from '../../lazy-events.js';
import { contentText } from '../../rules/content.js';
import { readEnvelopeSender } from './envelope-sender.js';
import { unwrap } from './envelopes.js';
import type { Message } from './fields.js';

/** Who wrote a user message. Later releases store that beside it, and earlier ones in its text. */
export function senderOf(extras: Message['__openclaw'], blocks: LazyBlock[]): MessageEvent['sender'] {
  const id = typeof extras?.senderId === 'number' ? String(extras.senderId) : asText(valueOf(extras?.senderId));
  const name = extras?.senderName || extras?.senderUsername || undefined;
  if ((id ?? name) !== undefined) return defined({ id, name });
  return blocks.length === 0 ? undefined : readEnvelopeSender(unwrap(contentText(blocks))).sender;
}
