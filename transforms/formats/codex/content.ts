// The blocks of Codex's items, and which of a user's items the user wrote.
import type { Block } from '../../events.js';
import { asObject, asText } from '../../json-fields.js';
import { contentBlocks } from '../../rules/content.js';
import { decodeBlocks } from '../openclaw/blocks.js';
import type { Item } from './schemas.js';

const DATA_URL = /^data:([\w/+.-]+);base64,/;

/** Codex wraps what it adds in a tag. The user's own tagged words are told by the event that repeats them. */
const INJECTED = /^\s*(?:# AGENTS\.md instructions|<environment_context>|<([a-z][\w -]*)>[^]*<\/\1>\s*$)/;
const IMAGE_MARK = /^<\/?image\b[^>]*>$/;

const EDITOR_CONTEXT = '# Context from my IDE setup:';
const EDITOR_REQUEST = /## My request for Codex:\s*/;

/** Text that only a server can read. */
const CIPHER = /^[\w+/=-]{40,}$/;

export function decodeContent(content: unknown, keepsImages = false): Block[] {
  return decodeBlocks(contentBlocks(content).map(asStoredBlock), keepsImages);
}

function asStoredBlock(block: unknown): unknown {
  const { text, image_url: snakeUrl, imageUrl = snakeUrl } = asObject(block) ?? {};
  if (typeof text === 'string') return text;
  if (typeof imageUrl !== 'string') return block;
  const inline = DATA_URL.exec(imageUrl);
  return inline
    ? { type: 'image', mimeType: inline[1], data: imageUrl.slice(inline[0].length) }
    : { type: 'image', url: imageUrl };
}

/** The blocks that an item of the model's adds to its reply. Undefined for an item of another kind. */
export function modelBlocks(item: Item): Block[] | undefined {
  const { type, call_id: id = item.id ?? '', name = '' } = item;
  switch (type) {
    case 'message':
      return item.role === 'assistant' ? decodeContent(item.content) : undefined;
    case 'reasoning': {
      const texts = [...decodeContent(item.summary), ...decodeContent(item.content)];
      const thinking = texts.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n\n');
      return [thinking === '' ? { type: 'thinking', thinking, redacted: true } : { type: 'thinking', thinking }];
    }
    case 'function_call':
      return decodeBlocks({ type: 'toolCall', id, name, arguments: item.arguments });
    case 'custom_tool_call':
      return [{ type: 'tool_use', id, name, input: item.input ?? '' }];
    case 'local_shell_call':
      return [{ type: 'tool_use', id, name: 'shell', input: item.action ?? {} }];
    default:
      return undefined;
  }
}

/** Parts what the user wrote from what Codex or an editor put around it. */
export function splitPrompt(blocks: Block[], isSurelyPrompt: boolean): { context: Block[]; words: Block[] } {
  const context: Block[] = [];
  const words: Block[] = [];
  for (const block of blocks) {
    const text = block.type === 'text' ? block.text : '';
    const request = text.trimStart().startsWith(EDITOR_CONTEXT) ? EDITOR_REQUEST.exec(text) : null;
    if (request) {
      context.push({ type: 'text', text: text.slice(0, request.index) });
      words.push({ type: 'text', text: text.slice(request.index + request[0].length) });
    } else if (!IMAGE_MARK.test(text)) {
      (!isSurelyPrompt && INJECTED.test(text) ? context : words).push(block);
    }
  }
  return { context, words };
}

/** The task in a message from one agent to another, or else the name of the agent that it is for. */
export function taskOf({ content, recipient }: Item): string | undefined {
  const blocks = contentBlocks(content).map((block) => asObject(block) ?? {});
  const [envelope, plain] = (asText(blocks[0]?.text) ?? '').split(/^Payload:\n?/m);
  if (!envelope?.startsWith('Message Type: NEW_TASK')) return undefined;
  const sealed = blocks.map((block) => asText(block.encrypted_content)).find((text) => text && !CIPHER.test(text));
  return asText(plain) ?? sealed ?? recipient ?? '';
}
