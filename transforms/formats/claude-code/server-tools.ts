// Tools that the API runs itself, such as web search, code execution and an MCP connector. Both their calls and their
// results are blocks of the reply.
import { build } from '../../fields/project.js';
import { valueOf } from '../../fields/span.js';
import { asObject, asText, isObject } from '../../json-fields.js';
import { newResult, type LazyBlock, type LazyResult } from '../../lazy-events.js';
import type { Reading } from '../format.js';
import { decodeContent } from './content.js';
import { SERVER_BLOCK, type Content } from './fields.js';

/** Where results keep what can be read. The rest is ids, counts, and text that only the server can decrypt. */
// oxfmt-ignore
const READABLE = [
  'error_code', 'error_message', 'title', 'url', 'text', 'stdout', 'stderr', 'lines', 'tool_references', 'tool_name',
  'source', 'content',
];

export function isServerCall({ type }: Content): boolean {
  return type === 'server_tool_use' || type === 'mcp_tool_use';
}

export function isServerResult({ type }: Content): boolean {
  return type !== 'text' && type !== 'tool_use' && type?.endsWith('_tool_result') === true;
}

/** A connector's tool is named as Claude Code names those of its own MCP servers. */
export function asToolUse(block: Content): Content {
  const server = build(SERVER_BLOCK, block.self).server_name;
  return { ...block, type: 'tool_use', name: server ? `mcp__${server}__${block.name ?? ''}` : block.name };
}

export function decodeServerResult(block: Content, reading: Reading): LazyResult {
  const { type, tool_use_id: id, is_error: isError = false } = block;
  if (type === 'mcp_tool_result') return newResult(id, isError, decodeContent(block.content, reading), undefined);
  const content = asObject(valueOf(block.self))?.content;
  const outcome = asObject(content) ?? {};
  const exitCode = typeof outcome.return_code === 'number' ? outcome.return_code : undefined;
  const hasFailed =
    isError || Boolean(exitCode) || 'error_code' in outcome || asText(outcome.type)?.endsWith('_error') === true;
  return newResult(id, hasFailed, textsIn(content), exitCode === undefined ? undefined : { exitCode });
}

function textsIn(value: unknown): LazyBlock[] {
  if (typeof value === 'string') return value === '' ? [] : [{ type: 'text', text: value }];
  if (Array.isArray(value)) return value.flatMap(textsIn);
  // A viewed file that is no text is in base64, and a fetched page is a document whose `data` is text.
  if (!isObject(value) || (value.file_type ?? 'text') !== 'text') return [];
  return textsIn([value.type === 'text' ? value.data : undefined, ...READABLE.map((key) => value[key])]);
}
