// Seeds a new SDK session with the transcript's history. The SDK can resume from a file in its own log format, so the
// conversation is written out as one. The model then gets real messages, which the SDK can compact like any others.
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { toMcpName } from '../../../transforms/formats/claude-sdk/content.js';
import type { JsonObject } from '../../../transforms/json-fields.js';
import type { AgentMessage, ImageContent, TextContent } from '../messages.js';
import type { ContextItem } from '../transcript/context.js';
import type { ToolNames } from './tool-names.js';

export interface HistoryFile {
  path: string;
  remove(): void;
}

export function writeHistory(history: ContextItem[], names: ToolNames, model: string): HistoryFile {
  const folder = mkdtempSync(join(tmpdir(), 'clawparse-history-'));
  const file = { path: join(folder, 'history.jsonl'), remove: () => rmSync(folder, { recursive: true, force: true }) };
  try {
    writeFileSync(file.path, logLines(history, names, model).join(''), { mode: 0o600 });
  } catch (error) {
    file.remove();
    throw error;
  }
  return file;
}

export function apiBlock(block: TextContent | ImageContent) {
  if (block.type === 'text') return { type: block.type, text: block.text };
  const mediaType = block.mimeType as 'image/png';
  return { type: block.type, source: { type: 'base64' as const, media_type: mediaType, data: block.data } };
}

function logLines(history: ContextItem[], names: ToolNames, model: string): string[] {
  const sessionId = randomUUID();
  const ids = new CallIds();
  let parentUuid: string | null = null;
  return history.flatMap(({ id = '', message }) => {
    const content = apiContent(message, names, ids);
    if (content.length === 0) return [];
    // The start of the UUID leads back to the entry when a compaction names what it has kept.
    const uuid = /^[0-9a-f]{8}$/.test(id) ? id + randomUUID().slice(id.length) : randomUUID();
    const type = message.role === 'assistant' ? 'assistant' : 'user';
    const reply = type === 'assistant' && { id: `msg_${uuid}`, model, usage: { input_tokens: 0, output_tokens: 0 } };
    const line = { type, uuid, parentUuid, sessionId, timestamp: new Date().toISOString() };
    parentUuid = uuid;
    return `${JSON.stringify({ ...line, message: { role: type, content, ...reply } })}\n`;
  });
}

/** Thinking is left out: its signatures hold only for the request that they came from. */
function apiContent(message: AgentMessage, names: ToolNames, ids: CallIds): JsonObject[] {
  const blocks = message.content.flatMap((block): JsonObject[] => {
    if (block.type === 'thinking') return [];
    if (block.type !== 'toolCall') return [apiBlock(block)];
    return [{ type: 'tool_use', id: ids.add(block.id), name: names.forModel(block.name), input: block.arguments }];
  });
  if (message.role !== 'toolResult') return blocks;
  return [
    { type: 'tool_result', tool_use_id: ids.latest(message.toolCallId), content: blocks, is_error: message.isError },
  ];
}

/** Other providers reuse ids, and allow characters in them that Anthropic's API refuses. */
class CallIds {
  readonly #latest = new Map<string, string>();
  readonly #used = new Set<string>();

  add(stored: string): string {
    let id = toMcpName(stored).slice(0, 48);
    while (id === '' || this.#used.has(id)) id += `_${this.#used.size}`;
    this.#used.add(id);
    this.#latest.set(stored, id);
    return id;
  }

  latest(stored: string): string | undefined {
    return this.#latest.get(stored);
  }
}
