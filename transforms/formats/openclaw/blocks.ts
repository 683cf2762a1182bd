import type { Block } from '../../events.js';
import { isTooDeep } from '../../input/parse-line.js';
import { base64Digits, decodedSize, IMAGE_SIZE_KEY } from '../../input/record-builder.js';
import { asObject, asText, defined, isObject, tryParse, type JsonObject } from '../../json-fields.js';
import { asAmount } from '../../rules/usage.js';
import { blockText, contentBlocks } from './entry-fields.js';
import { mediaFields } from './schemas.js';

export function decodeBlocks(content: unknown, keepsImages = false): Block[] {
  return contentBlocks(content).map((block) => decodeBlock(block, keepsImages));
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
  switch (block.type) {
    case 'toolCall':
    case 'toolUse':
    case 'tool_use':
    case 'functionCall':
      return { type: 'tool_use', id: asText(block.id) ?? '', name: asText(block.name) ?? '', input: readInput(block) };
    case 'thinking':
      return defined({
        type: 'thinking',
        thinking: asText(block.thinking) ?? asText(block.text) ?? '',
        signature: asText(block.thinkingSignature) ?? asText(block.signature),
        redacted: block.redacted === true || undefined,
      });
    case 'redacted_thinking':
      return defined({ type: 'thinking', thinking: '', signature: asText(block.data), redacted: true });
    case 'image':
      return decodeImage(block, keepsImages);
    default:
      return { type: 'unknown', block };
  }
}

/** An aborted call may have only `partialJson`, and some providers store the arguments as JSON text. */
function readInput(call: JsonObject): unknown {
  const input = call.arguments ?? call.input ?? call.partialJson ?? {};
  if (typeof input !== 'string') return input;
  const parsed = tryParse(input);
  return isObject(parsed) && !isTooDeep(parsed) ? parsed : input;
}

function decodeImage(block: JsonObject, keepsImages: boolean): Block {
  const source = asObject(block.source) ?? block;
  const data = asText(source.data);
  return defined({
    type: 'image',
    mimeType: asText(block.mimeType) ?? asText(source.media_type),
    size: data === undefined ? asAmount(source[IMAGE_SIZE_KEY]) : decodedSize(base64Digits(data)),
    path: asText(source.url) ?? asText(source.path),
    data: keepsImages ? data : undefined,
  });
}
