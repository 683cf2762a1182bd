// The text in a message's content, in the forms that every format shares.
import { isText, stringOf } from '../fields/span.js';
import { isObject } from '../json-fields.js';

/** The text of one content block, stored or decoded. */
function blockText(block: unknown): string | undefined {
  if (typeof block === 'string') return block;
  return isObject(block) && block.type === 'text' && isText(block.text) ? stringOf(block.text) : undefined;
}

/** Content is a list of blocks, or one on its own. */
export function contentBlocks(content: unknown): unknown[] {
  if (Array.isArray(content)) return content;
  return content === undefined || content === null || content === '' ? [] : [content];
}

/** All the text in a message's content, stored or decoded. */
export function contentText(content: unknown): string {
  let whole: string | undefined;
  for (const block of contentBlocks(content)) {
    const text = blockText(block);
    if (text !== undefined) whole = whole === undefined ? text : `${whole}\n${text}`;
  }
  return whole ?? '';
}
