// Which session a line is in. Its `sessionId` alone does not say: a sub-agent's lines have their parent's, and so do
// the prompts that a fork of an older release copied.
import { readTime } from '../../rules/time.js';
import { MODEL_CALLS, type Line } from './schemas.js';
import type { ClaudeCodeState } from './state.js';

/** The session that begins at this line of the conversation, if one does. */
export function sessionBegunBy(
  line: Line,
  isUserLine: boolean,
  { session, queued }: ClaudeCodeState,
): ClaudeCodeState['session'] {
  const { sessionId: id, agentId } = line;
  if (agentId !== undefined && agentId !== MODEL_CALLS) {
    if (session?.agentId === agentId) return undefined;
    return { id: agentId, agentId, started: readTime(line.timestamp), parentId: id };
  }
  const isInSession = session !== undefined && session.agentId === undefined;
  const isQueuedElsewhere = queued !== undefined && queued.sessionId !== session?.id;
  if (isInSession && id === session.id && !isQueuedElsewhere) return undefined;

  const time = readTime(line.timestamp);
  // A fork's own prompt is queued before the older lines are copied.
  if (isQueuedElsewhere && (queued.sessionId === id || (time ?? Infinity) < queued.time)) {
    return { id: queued.sessionId, started: queued.time, parentId: queued.sessionId === id ? undefined : id };
  }
  if (!isInSession) return { id, started: time };
  if (id === undefined || id === session.id) return undefined;
  const continuesChain = typeof line.parentUuid === 'string';
  const isCopy =
    isUserLine && continuesChain && (id === session.parentId || (time ?? Infinity) < (session.started ?? 0));
  return isCopy ? undefined : { id, started: time, parentId: continuesChain ? session.id : undefined };
}
