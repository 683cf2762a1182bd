// The blocks of Codex's items.
import { isText, stringOf, valueOf, type Text } from '../../fields/span.js';
import type { LazyBlock } from '../../lazy-events.js';
import { decodeBlocks, toolUseOf } from '../blocks.js';
import type { Part, Payload } from './fields.js';

const DATA_URL = /^data:([\w/+.-]+);base64,/;
/** Text that only a server can read. */
const CIPHER = /^[\w+/=-]{40,}$/;

export function decodeContent(parts: Part[] | undefined, keepsImages = false): LazyBlock[] {
  const blocks: LazyBlock[] = [];
  for (const part of parts ?? []) {
    const text = part.text ?? (isText(part.self) ? part.self : undefined);
    if (text === undefined) blocks.push(...decodeBlocks([imageIn(part) ?? valueOf(part.self)], keepsImages));
    else blocks.push({ type: 'text', text });
  }
  return blocks;
}

/** None for a text that is absent or empty. */
export function textBlocks(...texts: (Text | undefined)[]): LazyBlock[] {
  return texts.filter(Boolean).map((text) => ({ type: 'text', text: text! }));
}

function textOf(part: Part | undefined): string | undefined {
  return stringOf(part?.text ?? (isText(part?.self) ? part.self : undefined));
}

function imageIn(part: Part): object | undefined {
  const url = stringOf(part.imageUrl ?? part.image_url);
  if (url === undefined) return undefined;
  const inline = DATA_URL.exec(url);
  return inline ? { type: 'image', mimeType: inline[1], data: url.slice(inline[0].length) } : { type: 'image', url };
}

/** An image that a model drew is a PNG in bare base64, unless it is only in a file. */
export function generatedImage(stored: unknown, path: string | undefined, keepsImages: boolean): LazyBlock[] {
  const data = (isText(stored) && stringOf(stored)) || undefined;
  return (data ?? path) ? decodeBlocks([{ type: 'image', mimeType: 'image/png', data, path }], keepsImages) : [];
}

/** The blocks that an item of the model's adds to its reply. Undefined for an item of another kind. */
export function modelBlocks(item: Payload): LazyBlock[] | undefined {
  const { type, call_id: id = item.id ?? '', name = '' } = item;
  switch (type) {
    case 'message':
      return item.role === 'assistant' ? decodeContent(item.content) : undefined;
    case 'reasoning': {
      const texts = decodeContent(item.summary)
        .concat(decodeContent(item.content))
        .filter((block) => block.type === 'text');
      const thinking = texts.length === 1 ? texts[0]!.text : texts.map(({ text }) => stringOf(text)).join('\n\n');
      return [thinking === '' ? { type: 'thinking', thinking, redacted: true } : { type: 'thinking', thinking }];
    }
    case 'function_call':
      return [toolUseOf(id, name, item.arguments)];
    case 'custom_tool_call':
      return [{ type: 'tool_use', id, name, input: item.input ?? '' }];
    case 'local_shell_call':
      return [{ type: 'tool_use', id, name: 'shell', input: item.action ?? {} }];
    case 'tool_search_call':
      // One that the server ran has no id for an output to answer.
      return item.call_id === undefined ? undefined : [toolUseOf(id, 'tool_search', item.arguments)];
    default:
      return undefined;
  }
}

/** The task in a message from one agent to another, or else the name of the agent that it is for. */
export function taskOf({ content = [], recipient }: Payload): string | undefined {
  const [envelope, plain] = (textOf(content[0]) ?? '').split(/^Payload:\n?/m);
  if (!envelope?.startsWith('Message Type: NEW_TASK')) return undefined;
  const sealed = content.map((part) => stringOf(part.encrypted_content)).find((text) => text && !CIPHER.test(text));
  return plain || sealed || (stringOf(recipient) ?? '');
}
