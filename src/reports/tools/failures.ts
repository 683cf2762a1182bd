// The words of failed calls. The index holds none, so they are read from the transcripts that have them.
import type { ToolResultEvent, ToolUseBlock } from '../../../transforms/events.js';
import { describeInput } from '../../../transforms/formats/tool-actions.js';
import { asObject, asText, defined } from '../../../transforms/json-fields.js';
import { contentText } from '../../../transforms/rules/content.js';
import { isoTime } from '../../../transforms/rules/time.js';
import { TOOL_COLUMNS } from '../../scan/tables/columns.js';
import type { Problem } from '../../sources/problems.js';
import { sourceName, type Source } from '../../sources/source.js';
import type { ToolRow } from '../../store/ownership/tool-calls.js';
import { replay, wantCall } from '../../store/replay.js';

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

/** Applied to a failure's text before that is shortened, since a piece of a secret may not look like one. */
export type Mask = <Value>(value: Value) => Value;

type Failure = Pick<ToolFailure, 'input' | 'message' | 'exitCode' | 'file' | 'line'>;

const EXCERPT_LENGTH = 400;

/** In the order given. A source that cannot be read is added to the problems. */
export async function readFailures(calls: ToolRow[], mask: Mask, problems: Problem[]): Promise<ToolFailure[]> {
  const failures: (ToolFailure | undefined)[] = calls.map(() => undefined);
  const wanted = calls.map((row, index) => {
    const one = wantCall(row, true, (call, result) => {
      const { id: sessionId, title } = row.tools.stored.session;
      const timestamp = isoTime(row.tools.numbers[row.at + TOOL_COLUMNS.time] || undefined);
      const failure = describeFailure(call, result!, one.part.ref.source, mask);
      failures[index] = defined({ tool: call.name, sessionId, title, timestamp, ...failure });
    });
    return one;
  });
  problems.push(...(await replay(wanted)));
  return failures.filter((failure) => failure !== undefined);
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
