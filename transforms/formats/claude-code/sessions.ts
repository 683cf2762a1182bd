// Which session a line is in. Its `sessionId` alone does not say: a sub-agent's lines have their parent's, and so do
// the prompts that a fork of an older release copied.
import { isText } from '../../fields/span.js';
import { MODEL_CALLS, type Line } from './fields.js';
import type { ClaudeCodeState } from './state.js';

/** The session that begins at this line of the conversation, if one does. */
export function sessionBegunBy(line: Line, { session, queued }: ClaudeCodeState): ClaudeCodeState['session'] {
  const { sessionId: id, agentId } = line;
  if (agentId !== undefined && agentId !== MODEL_CALLS) {
    if (session?.agentId === agentId) return undefined;
    return newSession(agentId, line.timestamp, id, agentId);
  }
  const isInSession = session !== undefined && session.agentId === undefined;
  const isQueuedElsewhere = queued !== undefined && queued.sessionId !== session?.id;
  if (isInSession && id === session.id && !isQueuedElsewhere) return undefined;

  const time = line.timestamp;
  // A fork's own prompt is queued before the older lines are copied.
  if (isQueuedElsewhere && (queued.sessionId === id || (time ?? Infinity) < queued.time)) {
    return newSession(queued.sessionId, queued.time, queued.sessionId === id ? undefined : id);
  }
  if (!isInSession) return newSession(id, time);
  if (id === undefined || id === session.id) return undefined;
  const continuesChain = isText(line.parentUuid);
  const isCopy =
    line.type === 'user' && continuesChain && (id === session.parentId || (time ?? Infinity) < (session.started ?? 0));
  return isCopy ? undefined : newSession(id, time, continuesChain ? session.id : undefined);
}

/** With every field, so that all have one layout. */
function newSession(id?: string, started?: number, parentId?: string, agentId?: string): ClaudeCodeState['session'] {
  return { id, agentId, started, parentId };
}
