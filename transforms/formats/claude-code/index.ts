// Claude Code's session logs, in `~/.claude/projects`.
import { isObject, type JsonObject } from '../../json-fields.js';
import type { Format } from '../format.js';
import { ClaudeCodeDecoder } from './decoder.js';
import { BOOKKEEPING, CONVERSATION } from './schemas.js';
import { claudeCodeSketch } from './sketch.js';
import { claudeCodeState, type ClaudeCodeState } from './state.js';

export const claudeCodeFormat: Format<ClaudeCodeState> = {
  name: 'claude-code',
  recognizes,
  stateSchema: claudeCodeState,
  storesPlainText: true,
  hasBookkeeping: true,
  sketch: claudeCodeSketch,
  create: (emit, state, context) => new ClaudeCodeDecoder(emit, state, context),
};

function recognizes(record: JsonObject, isCurrent: boolean): boolean {
  const { type, sessionId } = record;
  if (type === 'summary') return typeof record.leafUuid === 'string';
  if (type === 'file-history-snapshot') return isObject(record.snapshot);
  if (typeof sessionId !== 'string') return false;
  return CONVERSATION.has(type) || BOOKKEEPING.has(type) || (isCurrent && typeof record.uuid === 'string');
}
