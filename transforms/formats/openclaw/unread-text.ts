// The text that the reader only passes on, and that the CLI's pipe can therefore keep out of its way.

/** Messages whose text decides nothing, unlike a prompt's. */
export const UNREAD_ROLES = new Set<unknown>(['assistant', 'toolResult']);
/** At any depth in such a message, the pipeline only passes on the strings under these. */
// oxfmt-ignore
export const UNREAD_KEYS = [
  'text', 'content', 'thinking', 'thinkingSignature', 'textSignature', 'diff', 'aggregated',
  'command', 'path', 'oldText', 'newText', 'old_string', 'new_string',
];
