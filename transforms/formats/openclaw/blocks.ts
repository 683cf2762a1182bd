import type { Block } from '../../events.js';
import { isTooDeep } from '../../input/parse-line.js';
import { base64Digits, decodedSize, IMAGE_SIZE_KEY } from '../../input/record-builder.js';
import { asObject, asText, defined, isObject, tryParse, type JsonObject } from '../../json-fields.js';
import { blockText, contentBlocks } from '../../rules/content.js';
import { asAmount } from '../../rules/usage.js';
import { BLOCKS, mediaFields, TOOL_CALL_TYPES } from './schemas.js';

export function decodeBlocks(content: unknown, keepsImages = false): Block[] {
  const blocks: Block[] = [];
  for (const block of contentBlocks(content)) {
    if (!isObject(block) || block.type !== 'toolResult') blocks.push(decodeBlock(block, keepsImages));
    else for (const inner of outputIn(block)) blocks.push(decodeBlock(inner, keepsImages));
  }
  return blocks;
}

/** The Codex harness wraps a tool's output in a block of its own. */
function outputIn(block: JsonObject): unknown[] {
  const { text, content } = BLOCKS.toolResult.parse(block);
  return contentBlocks(Array.isArray(content) && content.length > 0 ? content : text || content);
}

/** Recent releases keep a user's images outside the transcript, and list them in `__openclaw`. */
export function decodeMedia(extras: unknown): Block[] {
  if (asObject(extras)?.media === undefined) return [];
  return (mediaFields.safeParse(extras).data?.media ?? [])
    .filter(({ kind, contentType }) => kind === 'image' || contentType?.startsWith('image/'))
    .map(({ contentType, sizeBytes, path, url }) =>
      defined({ type: 'image', mimeType: contentType, size: sizeBytes, path: path ?? url }),
    );
}

function decodeBlock(block: unknown, keepsImages: boolean): Block {
  const text = blockText(block);
  if (text !== undefined) return { type: 'text', text };
  if (!isObject(block)) return { type: 'unknown', block };
  if (TOOL_CALL_TYPES.has(block.type)) {
    const { id = '', name = '', ...call } = BLOCKS.toolCall.parse(block);
    return { type: 'tool_use', id, name, input: readInput(call.arguments ?? call.input ?? call.partialJson ?? {}) };
  }
  switch (block.type) {
    case 'thinking': {
      const stored = BLOCKS.thinking.parse(block);
      return defined({
        type: 'thinking',
        thinking: stored.thinking || stored.text || '',
        signature: stored.thinkingSignature || stored.signature || undefined,
        redacted: stored.redacted || undefined,
      });
    }
    case 'redacted_thinking': {
      const signature = BLOCKS.redacted_thinking.parse(block).data || undefined;
      return defined({ type: 'thinking', thinking: '', signature, redacted: true });
    }
    case 'image':
      return decodeImage(block, keepsImages);
    default:
      return { type: 'unknown', block };
  }
}

/** An aborted call may have only `partialJson`, and some providers store the arguments as JSON text. */
function readInput(input: unknown): unknown {
  if (typeof input !== 'string') return input;
  const parsed = tryParse(input);
  return isObject(parsed) && !isTooDeep(parsed) ? parsed : input;
}

function decodeImage(block: JsonObject, keepsImages: boolean): Block {
  const source = asObject(block.source) ?? block;
  const stored = BLOCKS.image.parse(source);
  const data = asText(stored.data);
  return defined({
    type: 'image',
    mimeType: asText(block.mimeType) ?? asText(stored.media_type),
    size: data === undefined ? asAmount(source[IMAGE_SIZE_KEY]) : decodedSize(base64Digits(data)),
    path: asText(stored.url) ?? asText(stored.path),
    data: keepsImages ? data : undefined,
  });
}
