// Claude Code's session logs, in `~/.claude/projects`.
import type { LazyFormat } from '../format.js';
import { ClaudeCodeDecoder } from './decoder.js';
import { BOOKKEEPING, isConversation, LINE, type Line } from './fields.js';
import { claudeCodeState, type ClaudeCodeState } from './state.js';

export const claudeCodeFormat: LazyFormat<ClaudeCodeState, typeof LINE> = {
  name: 'claude-code',
  fields: LINE,
  isLazy: true,
  recognizes,
  stateSchema: claudeCodeState,
  storesPlainText: true,
  hasBookkeeping: true,
  create: (emit, state, context) => new ClaudeCodeDecoder(emit, state, context),
};

function recognizes(line: Line, isCurrent: boolean): boolean {
  const { type } = line;
  if (type === 'summary') return line.leafUuid !== undefined;
  if (type === 'file-history-snapshot') return line.snapshot !== undefined;
  if (line.sessionId === undefined) return false;
  return isConversation(type) || BOOKKEEPING.has(type) || (isCurrent && line.uuid !== undefined);
}
