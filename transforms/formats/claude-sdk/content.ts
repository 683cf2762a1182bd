// From the Messages API's spellings to Pi's.
import { asObject, asText, isObject, type JsonObject } from '../../json-fields.js';
import { contentBlocks, contentText } from '../../rules/content.js';
import { readTime } from '../../rules/time.js';

const STOP_REASONS = new Map([
  ['end_turn', 'stop'],
  ['stop_sequence', 'stop'],
  ['pause_turn', 'stop'],
  ['tool_use', 'toolUse'],
  ['max_tokens', 'length'],
  ['model_context_window_exceeded', 'length'],
]);

export function storedStopReason(reason: string): string {
  return STOP_REASONS.get(reason) ?? reason;
}

export function storedBlocks(content: unknown): JsonObject[] {
  return contentBlocks(content)
    .map((block) => (typeof block === 'string' ? { type: 'text', text: block } : block))
    .filter(isObject)
    .map(storedBlock);
}

function storedBlock(block: JsonObject): JsonObject {
  const source = asObject(block.source);
  switch (block.type) {
    case 'text':
      return { type: 'text', text: block.text };
    case 'thinking':
      return { type: 'thinking', thinking: block.thinking, thinkingSignature: block.signature };
    case 'redacted_thinking':
      return { type: 'thinking', thinking: '', thinkingSignature: block.data, redacted: true };
    case 'tool_use':
      return { type: 'toolCall', id: block.id, name: block.name, arguments: block.input ?? {} };
    case 'image':
      return source?.data === undefined ? block : { type: 'image', data: source.data, mimeType: source.media_type };
    default:
      return block;
  }
}

/** `mcp__<server>__<tool>` as `<tool>`. Either name may itself hold `__`, so the known servers come first. */
export function bareToolName(name: string, servers: string[]): string {
  const prefix = servers
    .map((server) => `mcp__${toMcpName(server)}__`)
    .filter((candidate) => name.startsWith(candidate))
    .sort((a, b) => b.length - a.length)[0];
  return prefix === undefined ? name.replace(/^mcp__.+?__(?=.)/, '') : name.slice(prefix.length);
}

/** What the SDK makes of the name of a server or a tool. */
export function toMcpName(name: string): string {
  return name.replace(/[^\w-]/g, '_');
}

export function timeOf(message: JsonObject): number | undefined {
  return readTime(message.timestamp) ?? readTime(message.written_at);
}

/** The SDK's wording of an API error, with the status and the server's own words where it leaves them out. */
export function describeApiError(message: JsonObject): string {
  const text = contentText(asObject(message.message)?.content) || (asText(message.error) ?? 'The request failed');
  const status = typeof message.api_error_status === 'number' ? String(message.api_error_status) : undefined;
  const facts = [status, asText(asObject(message.api_error_params)?.server_message)].filter(
    (fact) => fact !== undefined && !text.includes(fact),
  );
  return facts.length === 0 ? text : `${text} (${facts.join(' ')})`;
}

/** What a tool returned beside its content. A built-in tool's repeats any image, whose data is only given on request. */
export function resultDetails(message: JsonObject, content: JsonObject[]): unknown {
  const result = asObject(message.tool_use_result);
  if (result?._meta !== undefined) return asObject(result._meta)?.details ?? result._meta;
  return content.some((block) => block.type === 'image') ? undefined : result;
}
