import type { ToolResultEvent, ToolUseBlock } from '../../../transforms/events.js';
import { asObject, asText, defined } from '../../../transforms/json-fields.js';
import { contentText } from '../../../transforms/rules/content.js';
import { isoTime } from '../../../transforms/rules/time.js';
import type { OneOrMany } from '../../apps/roots.js';
import { sourceName, type Source } from '../../sources/source.js';
import { scopeFilter, sessionFilter, timeFilter, toolFilter, type Filters } from '../../store/filters.js';
import type { Snapshot } from '../../store/store.js';
import { coverageOf, type Coverage } from '../query.js';
import { readToolCalls, type ToolCall } from './tool-calls.js';
import { describeInput } from './tool-input.js';

export interface ToolOptions extends Filters {
  /** Only these tools. */
  tool?: OneOrMany<string> | undefined;
  /** Also lists the failures. */
  errors?: boolean | undefined;
  /** Lists at most this many failures. */
  limit?: number | undefined;
}

/** Percentiles are by nearest rank, and null where no result gives a figure. */
export interface ToolFigures {
  calls: number;
  failed: number;
  /** `failed` over `calls`, from 0 to 1. */
  failureRate: number;
  unanswered: number;
  p50DurationMs: number | null;
  p95DurationMs: number | null;
  /** Of the results' text, in UTF-8. */
  outputBytes: number;
  p50OutputBytes: number | null;
  p95OutputBytes: number | null;
}

export interface ToolRow extends ToolFigures {
  tool: string;
}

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

export interface ToolReport extends Coverage {
  /** Most called first. */
  tools: ToolRow[];
  totals: ToolFigures;
  /** On request; newest first. */
  errors?: ToolFailure[];
}

/** Applied to a failure's text before that is shortened, since a piece of a secret may not look like one. */
export type Mask = <Value>(value: Value) => Value;

type Failure = Pick<ToolFailure, 'input' | 'message' | 'exitCode' | 'file' | 'line'>;

const EXCERPT_LENGTH = 400;

export async function reportTools(
  snapshot: Snapshot,
  options: ToolOptions,
  mask: Mask = (value) => value,
): Promise<ToolReport> {
  const { since, until, tool, errors, limit } = options;
  // Copies are merged before the other filters apply, as they are for model calls.
  const overlaps = sessionFilter({ since, until });
  const read = await readToolCalls(
    snapshot.sessions.filter(({ session }) => overlaps(session)),
    errors ? (call, result, source) => describeFailure(call, result, source, mask) : undefined,
  );
  const [isInScope, isInTime, isTool] = [scopeFilter(options), timeFilter(options), toolFilter(tool)];
  const calls = read.calls.filter((call) => isInTime(call.time) && isTool(call.tool) && isInScope(call.session));
  const byTool = new Map<string, ToolCall<Failure>[]>();
  for (const call of calls) if (!byTool.get(call.tool)?.push(call)) byTool.set(call.tool, [call]);
  return {
    tools: [...byTool]
      .map(([name, own]) => ({ tool: name, ...figuresOf(own) }))
      .sort((a, b) => b.calls - a.calls || (a.tool < b.tool ? -1 : 1)),
    totals: figuresOf(calls),
    ...(errors && { errors: failuresOf(calls).slice(0, limit) }),
    ...coverageOf({ ...snapshot, problems: [...snapshot.problems, ...read.problems] }),
  };
}

function figuresOf(calls: ToolCall<Failure>[]): ToolFigures {
  const outcomes = calls.flatMap(({ outcome }) => outcome ?? []);
  const failed = outcomes.filter(({ isError }) => isError).length;
  const durations = Float64Array.from(outcomes.flatMap(({ durationMs }) => durationMs ?? [])).sort();
  const sizes = Float64Array.from(outcomes, ({ outputBytes }) => outputBytes).sort();
  return {
    calls: calls.length,
    failed,
    failureRate: failed && failed / calls.length,
    unanswered: calls.length - outcomes.length,
    p50DurationMs: percentile(durations, 50),
    p95DurationMs: percentile(durations, 95),
    outputBytes: sizes.reduce((sum, size) => sum + size, 0),
    p50OutputBytes: percentile(sizes, 50),
    p95OutputBytes: percentile(sizes, 95),
  };
}

function percentile(sorted: Float64Array, rank: number): number | null {
  return sorted[Math.ceil((sorted.length * rank) / 100) - 1] ?? null;
}

function failuresOf(calls: ToolCall<Failure>[]): ToolFailure[] {
  return calls
    .filter(({ outcome }) => outcome?.failure)
    .sort((a, b) => (b.time ?? 0) - (a.time ?? 0))
    .map(({ tool, session: { id, title }, time, outcome }) =>
      defined({ tool, sessionId: id, title, timestamp: isoTime(time), ...outcome!.failure! }),
    );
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
