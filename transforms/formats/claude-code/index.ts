// Claude Code's session logs, in `~/.claude/projects`.
import type { LazyFormat } from '../format.js';
import { ClaudeCodeDecoder } from './decoder.js';
import { LINE, type Line } from './fields.js';
import { BOOKKEEPING, isConversation } from './record-types.js';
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
  // Some bookkeeping names no session. A name of several words is not likely to be another log's.
  if (line.sessionId === undefined) return BOOKKEEPING.has(type) && type!.includes('-');
  if (isConversation(type) || BOOKKEEPING.has(type)) return true;
  return line.uuid !== undefined && (isCurrent || line.parentUuid !== undefined);
}
