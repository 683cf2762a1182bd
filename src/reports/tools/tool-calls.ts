// Every tool call of a store, once, with what became of it.
import type { MessageEvent, ToolResultEvent, ToolUseBlock } from '../../../transforms/events.js';
import { contentText } from '../../../transforms/rules/content.js';
import { hashText } from '../../../transforms/rules/hash.js';
import { readTime } from '../../../transforms/rules/time.js';
import { ToolPairing } from '../../../transforms/rules/tool-pairing.js';
import { readBatches } from '../../read/read-events.js';
import { sessionFinder } from '../../read/session-ref.js';
import { cannotRead, type Problem } from '../../sources/problems.js';
import { sourceName, type Source } from '../../sources/source.js';
import { DatabasePool } from '../../sources/sqlite/database-pool.js';
import { sourcesOf, type HeldSession } from '../../store/sessions/by-source.js';
import type { Session } from '../../store/sessions/session.js';
import type { StoredSession } from '../../store/sessions/stored-session.js';

export interface ToolCall<Failure> {
  tool: string;
  time: number | undefined;
  /** The session that had it first. */
  session: Session;
  /** Undefined for a call that no copy has a result for. */
  outcome?: { isError: boolean; durationMs: number | undefined; outputBytes: number; failure: Failure | undefined };
}

/** Gives what is worth keeping of a failed call. The rest of its text is let go. */
export type DescribeFailure<Failure> = (call: ToolUseBlock, result: ToolResultEvent, source: Source) => Failure;

export async function readToolCalls<Failure>(
  sessions: StoredSession[],
  describe: DescribeFailure<Failure> | undefined,
): Promise<{ calls: ToolCall<Failure>[]; problems: Problem[] }> {
  const calls: ToolCall<Failure>[] = [];
  const byIdentity = new Map<number | undefined, ToolCall<Failure>>();
  const problems: Problem[] = [];
  const pool = new DatabasePool();

  function callOf(message: MessageEvent, block: ToolUseBlock, index: number, session: Session): ToolCall<Failure> {
    const ownTime = readTime(message.messageTimestamp ?? message.timestamp);
    const identity = ownTime && hashText(JSON.stringify([ownTime, index, block.id, block.name, block.input]));
    let call = byIdentity.get(identity);
    if (call) return call;
    calls.push((call = { tool: block.name, time: readTime(message.timestamp), session }));
    if (identity !== undefined) byIdentity.set(identity, call);
    return call;
  }

  async function read(source: Source, held: HeldSession[]): Promise<void> {
    const findSession = sessionFinder(held);
    const pairing = new ToolPairing<{ block: ToolUseBlock; call: ToolCall<Failure> }>();
    for await (const batch of readBatches(source, { lineNumbers: true }, {}, pool)) {
      for (const event of batch) {
        const session = findSession(event)?.session;
        if (!session) continue;
        const paired = pairing.follow(event, (block, message, at) => ({
          block,
          call: callOf(message, block, at, session),
        }));
        if (event.type !== 'tool_result' || !paired || paired.call.outcome) continue;
        const { isError, durationMs, blocks } = event;
        const failure = isError ? describe?.(paired.block, event, source) : undefined;
        paired.call.outcome = { isError, durationMs, outputBytes: Buffer.byteLength(contentText(blocks)), failure };
      }
    }
  }

  for (const [source, held] of sourcesOf(sessions)) {
    await read(source, held).catch((error: unknown) => problems.push(cannotRead(sourceName(source), error)));
  }
  pool.close();
  return { calls, problems };
}
