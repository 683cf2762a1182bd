// The blocks of a message's content, in Pi's spellings and in those of the Messages API.
import type { Block } from '../events.js';
import { build, project } from '../fields/project.js';
import { shown, type LazyFields } from '../fields/shape.js';
import { embedded, isText } from '../fields/span.js';
import { base64Digits, decodedSize, IMAGE_SIZE_KEY } from '../input/record-builder.js';
import { defined } from '../json-fields.js';
import type { LazyBlock } from '../lazy-events.js';
import { asAmount } from '../rules/usage.js';

export const BLOCK = {
  self: 'self',
  type: 'word',
  text: 'text',
  id: 'id',
  name: 'word',
  arguments: 'json',
  input: 'json',
  partialJson: 'json',
  ...shown({ thinking: 'text', thinkingSignature: 'text', signature: 'text', redacted: 'flag' }),
} as const;

export type StoredBlock = LazyFields<typeof BLOCK>;

const CONTENT = { content: [BLOCK] } as const;
const PICTURE = { data: 'text', media_type: 'text', url: 'text', path: 'text', [IMAGE_SIZE_KEY]: 'number' } as const;
/** The Messages API keeps the picture in a `source`. */
const IMAGE = { ...PICTURE, mimeType: 'text', source: PICTURE } as const;
const MEDIA = {
  media: [{ kind: 'text', contentType: 'text', sizeBytes: 'number', url: 'text', path: 'text' }],
} as const;

/** Of content that is parsed: a list of blocks, or one on its own. */
export function decodeBlocks(content: unknown, keepsImages = false): Block[] {
  return blocksOf(project(CONTENT, { content }).content, keepsImages) as Block[];
}

export function blocksOf(content: StoredBlock[] | undefined, keepsImages: boolean): LazyBlock[] {
  if (content === undefined) return [];
  const blocks: LazyBlock[] = [];
  for (let at = 0; at < content.length; at++) {
    const block = content[at]!;
    if (block.type !== 'toolResult') blocks.push(blockOf(block, keepsImages));
    else for (const inner of outputIn(block)) blocks.push(blockOf(inner, keepsImages));
  }
  return blocks;
}

/** One harness wraps a tool's output in a block of its own. */
function outputIn(block: StoredBlock): StoredBlock[] {
  const { content, text } = build({ content: 'json', text: 'text' }, block.self);
  return (
    project(CONTENT, { content: Array.isArray(content) && content.length > 0 ? content : text || content }).content ??
    []
  );
}

/** Recent releases keep a user's images outside the transcript, and list them beside the message. */
export function decodeMedia(media: unknown): Block[] {
  return (build(MEDIA, { media }).media ?? [])
    .filter(({ kind, contentType }) => kind === 'image' || contentType?.startsWith('image/'))
    .map(({ contentType, sizeBytes, path, url }) =>
      defined({ type: 'image', mimeType: contentType, size: sizeBytes, path: path ?? url }),
    );
}

function blockOf(block: StoredBlock, keepsImages: boolean): LazyBlock {
  switch (block.type) {
    case 'text':
      if (block.text !== undefined) return { type: 'text', text: block.text };
      break;
    case 'toolCall':
    case 'tool_use':
    case 'toolUse':
    case 'functionCall':
      return toolUseOf(block.id, block.name, block.arguments ?? block.input ?? block.partialJson);
    case 'thinking': {
      const thinking: LazyBlock = { type: 'thinking', thinking: block.thinking || block.text || '' };
      const signature = block.thinkingSignature || block.signature;
      if (signature) thinking.signature = signature;
      if (block.redacted) thinking.redacted = true;
      return thinking;
    }
    case 'redacted_thinking': {
      const signature = build(PICTURE, block.self).data || undefined;
      return defined({ type: 'thinking', thinking: '', signature, redacted: true });
    }
    case 'image':
      return decodeImage(block.self, keepsImages);
  }
  return isText(block.self) ? { type: 'text', text: block.self } : { type: 'unknown', block: block.self };
}

/** An aborted call may have only `partialJson`, and some providers store the arguments as JSON text. */
export function toolUseOf(id: StoredBlock['id'], name: string | undefined, input: unknown): LazyBlock {
  return { type: 'tool_use', id: id ?? '', name: name ?? '', input: isText(input) ? embedded(input) : (input ?? {}) };
}

function decodeImage(block: unknown, keepsImages: boolean): Block {
  const image = build(IMAGE, block);
  const { data, media_type: mediaType, url, path, [IMAGE_SIZE_KEY]: size } = image.source ?? image;
  return defined({
    type: 'image',
    mimeType: image.mimeType || mediaType || undefined,
    size: data ? decodedSize(base64Digits(data)) : asAmount(size),
    path: url || path || undefined,
    data: (keepsImages && data) || undefined,
  });
}
