// The text that the reader only passes on, and that the string stash can therefore keep out of its way.
import { asObject, type JsonObject } from '../../json-fields.js';
import { NESTED_CALL } from './wrapped-tool.js';

/** Whether it is a message whose text decides nothing, unlike a prompt's. */
export function hasUnreadText(entry: JsonObject): boolean {
  const { role, customType } = (entry.type === 'message' && asObject(entry.message)) || {};
  return role === 'assistant' || role === 'toolResult' || (role === 'custom' && customType === NESTED_CALL);
}

/** At any depth in such a message, the reader only passes on the strings under these. */
// oxfmt-ignore
export const UNREAD_KEYS = [
  'text', 'content', 'thinking', 'thinkingSignature', 'textSignature', 'diff', 'aggregated',
  'oldText', 'newText', 'old_string', 'new_string',
];
