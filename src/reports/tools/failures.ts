// The words of failed calls. The index holds none, so they are read from the transcripts that have them.
import type { ToolResultEvent, ToolUseBlock } from '../../../transforms/events.js';
import { describeInput } from '../../../transforms/formats/tool-actions.js';
import { asObject, asText, defined } from '../../../transforms/json-fields.js';
import { contentText } from '../../../transforms/rules/content.js';
import { isoTime } from '../../../transforms/rules/time.js';
import { ToolPairing } from '../../../transforms/rules/tool-pairing.js';
import { readBatches } from '../../read/read-events.js';
import { cannotRead, type Problem } from '../../sources/problems.js';
import { sourceName, type Source } from '../../sources/source.js';
import { DatabasePool } from '../../sources/sqlite/database-pool.js';
import { StoredSession } from '../../store/sessions/stored-session.js';

export interface ToolFailure {
  tool: string;
  sessionId: string;
  title?: string | undefined;
  timestamp?: string | undefined;
  /** The call's main argument. */
  input: string;
  /** What the tool said; its start and its end, if it said much. */
  message: string;
  exitCode?: number | undefined;
  file: string;
  line: number;
}

/** Where a failed call's result is. */
export interface FailedCall {
  tool: string;
  time: number | undefined;
  stored: StoredSession;
  source: Source;
  line: number;
}

/** Applied to a failure's text before that is shortened, since a piece of a secret may not look like one. */
export type Mask = <Value>(value: Value) => Value;

type Failure = Pick<ToolFailure, 'input' | 'message' | 'exitCode' | 'file' | 'line'>;

const EXCERPT_LENGTH = 400;

/** In the order given. A source that cannot be read is added to the problems. */
export async function readFailures(calls: FailedCall[], mask: Mask, problems: Problem[]): Promise<ToolFailure[]> {
  const bySource = new Map<Source, Map<number, FailedCall[]>>();
  for (const call of calls) {
    const byLine = bySource.get(call.source) ?? bySource.set(call.source, new Map()).get(call.source)!;
    byLine.set(call.line, [...(byLine.get(call.line) ?? []), call]);
  }
  const described = new Map<FailedCall, Failure>();
  const pool = new DatabasePool();
  for (const [source, byLine] of bySource) {
    const pairing = new ToolPairing<ToolUseBlock>();
    try {
      for await (const batch of readBatches(source, { lineNumbers: true }, {}, pool)) {
        for (const event of batch) {
          const block = pairing.follow(event, (call) => call);
          if (!block || event.type !== 'tool_result' || !event.isError) continue;
          const call = byLine.get(event.line!)?.find((one) => one.tool === block.name && !described.has(one));
          if (call) described.set(call, describeFailure(block, event, source, mask));
        }
      }
    } catch (error) {
      problems.push(cannotRead(sourceName(source), error));
    }
  }
  pool.close();
  return calls.flatMap((call) => {
    const [failure, { id: sessionId, title }] = [described.get(call), call.stored.session];
    return failure ? defined({ tool: call.tool, sessionId, title, timestamp: isoTime(call.time), ...failure }) : [];
  });
}

function describeFailure(call: ToolUseBlock, result: ToolResultEvent, source: Source, mask: Mask): Failure {
  const { error, status, exitCode } = asObject(result.details) ?? {};
  return {
    input: excerpt(describeInput(mask(call.input))),
    message: excerpt(mask(asText(error) ?? asText(contentText(result.blocks).trim()) ?? asText(status) ?? '')),
    exitCode: typeof exitCode === 'number' ? exitCode : undefined,
    file: sourceName(source),
    line: result.line!,
  };
}

/** A command says why it failed at its end, and other tools at the start. */
function excerpt(text: string): string {
  if (text.length <= EXCERPT_LENGTH) return text;
  const start = text.slice(0, EXCERPT_LENGTH / 2).replace(/\p{Surrogate}$/u, '');
  const end = text.slice(-EXCERPT_LENGTH / 2).replace(/^\p{Surrogate}/u, '');
  // Joining copies the pieces, which would otherwise keep the whole text alive.
  return [start, end].join(' … ');
}
