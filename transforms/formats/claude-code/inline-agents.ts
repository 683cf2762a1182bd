// Up to early 2.0, a sub-agent's lines lay among its session's, with nothing to name the call that started it.
import { keyOf, isText, stringOf } from '../../fields/span.js';
import type { LazyMessage } from '../../lazy-events.js';
import type { Line } from './fields.js';
import type { InlineAgent } from './state.js';

/** More than run at once. */
const MAX_AGENTS = 16;

/** For one that no call started, such as a warm-up. */
const NO_CALL = 'sidechain';

/** Takes a reply of the session's own. */
export function noteAgentCalls(agents: InlineAgent[], { blocks }: LazyMessage): void {
  for (let at = 0; at < blocks.length; at++) {
    const block = blocks[at]!;
    if (block.type !== 'tool_use' || (block.name !== 'Task' && block.name !== 'Agent')) continue;
    if (agents.push({ callId: stringOf(block.id) }) > MAX_AGENTS) agents.shift();
  }
}

/** The call that a sub-agent's line belongs to. Each has its own chain of lines, and they start in their calls' order. */
export function followAgent(agents: InlineAgent[], { uuid, parentUuid }: Line): string {
  const parent = isText(parentUuid) ? keyOf(parentUuid) : undefined;
  const agent =
    agents.find(({ tip }) => tip === parent) ?? agents.findLast(({ tip }) => parent !== undefined && tip !== undefined);
  if (agent) agent.tip = keyOf(uuid ?? '');
  return agent?.callId ?? NO_CALL;
}
