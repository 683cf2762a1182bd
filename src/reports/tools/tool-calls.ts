// Every tool call of a store, once, with what became of it.
import type { MessageEvent, ToolResultEvent, ToolUseBlock } from '../../../transforms/events.js';
import { contentText } from '../../../transforms/formats/openclaw/entry-fields.js';
import { createParser } from '../../../transforms/pipeline.js';
import { hashText } from '../../../transforms/rules/hash.js';
import { readTime } from '../../../transforms/rules/time.js';
import { ToolPairing } from '../../../transforms/rules/tool-pairing.js';
import { openSource } from '../../sources/open.js';
import { cannotRead, type Problem } from '../../sources/problems.js';
import { sourceName, type Source } from '../../sources/source.js';
import { DatabasePool } from '../../sources/sqlite/database-pool.js';
import { sourcesOf } from '../../store/sessions/by-source.js';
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
    const time = readTime(message.messageTimestamp ?? message.timestamp);
    const identity = time && hashText(JSON.stringify([time, index, block.id, block.name, block.input]));
    let call = byIdentity.get(identity);
    if (call) return call;
    calls.push((call = { tool: block.name, time, session }));
    if (identity !== undefined) byIdentity.set(identity, call);
    return call;
  }

  async function read(source: Source, held: (Session | undefined)[]): Promise<void> {
    let ordinal = 0;
    let open = new ToolPairing<ToolUseBlock & { call: ToolCall<Failure> }>();
    for await (const batch of createParser({ lineNumbers: true }).parse(openSource(source, pool))) {
      for (const event of batch) {
        const session = held[ordinal];
        if (event.type === 'summary') {
          ordinal++;
          open = new ToolPairing();
        } else if (event.type === 'message' && session) {
          for (const [index, block] of event.blocks.entries()) {
            if (block.type === 'tool_use') open.add({ ...block, call: callOf(event, block, index, session) });
          }
        } else if (event.type === 'tool_result') {
          const block = open.take(event.toolUseId);
          if (!block || block.call.outcome) continue;
          const { isError, durationMs, blocks } = event;
          const failure = isError ? describe?.(block, event, source) : undefined;
          block.call.outcome = { isError, durationMs, outputBytes: Buffer.byteLength(contentText(blocks)), failure };
        }
      }
    }
  }

  for (const [source, held] of sourcesOf(sessions)) {
    await read(source, held).catch((error: unknown) => problems.push(cannotRead(sourceName(source), error)));
  }
  pool.close();
  return { calls, problems };
}
