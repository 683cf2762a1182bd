import type { OneOrMany } from '../../apps/roots.js';
import { TOOL_COLUMNS, TOOL_OUTCOMES, TOOL_WIDTH } from '../../scan/tables/columns.js';
import type { Problem } from '../../sources/problems.js';
import { hasScope, scopeFilter, sessionsPassing, timeFilter, toolFilter, type Filters } from '../../store/filters.js';
import { creditTools, REPEAT, type PartTools, type ToolRow as CallRow } from '../../store/ownership/tool-calls.js';
import type { Snapshot } from '../../store/store.js';
import { coverageAbout, type Coverage } from '../query.js';
import type { Mask, ToolFailure } from './failures.js';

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

export interface ToolReport extends Coverage {
  /** Most called first. */
  tools: ToolRow[];
  totals: ToolFigures;
  /** On request; newest first. */
  errors?: ToolFailure[];
}

/** What a tool's calls came to, before it is summed up. */
interface Tally {
  calls: number;
  failed: number;
  durations: number[];
  sizes: number[];
}

export async function reportTools(
  snapshot: Snapshot,
  options: ToolOptions,
  mask: Mask = (value) => value,
): Promise<ToolReport> {
  const { since, until, errors, limit } = options;
  // Copies are merged before the other filters apply, as they are for model calls.
  const parts = creditTools(sessionsPassing(snapshot.sessions, { since, until }));
  const problems: Problem[] = [];
  const [isScoped, isInScope, isTool] = [hasScope(options), scopeFilter(options), toolFilter(options.tool)];
  const isInTime = since || until ? timeFilter(options) : undefined;
  const tallies = new Map<string, Tally>();
  const failed: CallRow[] = [];

  for (const part of parts) {
    if (isScoped && !isInScope(part.stored.session)) continue;
    const own = part.part.tables.names.map((tool) => {
      if (isTool(tool) && !tallies.has(tool)) tallies.set(tool, { calls: 0, failed: 0, durations: [], sizes: [] });
      return tallies.get(tool);
    });
    addCalls(part, own, isInTime, failed);
  }

  const used = [...tallies].filter(([, { calls }]) => calls > 0);
  const timeOf = ({ tools, at }: CallRow): number => tools.numbers[at + TOOL_COLUMNS.time]!;
  const newestFirst = errors ? failed.sort((a, b) => timeOf(b) - timeOf(a)).slice(0, limit) : undefined;
  const failures = newestFirst && (await (await import('./failures.js')).readFailures(newestFirst, mask, problems));
  return {
    tools: used
      .map(([tool, tally]) => ({ tool, ...figuresOf([tally]) }))
      .sort((a, b) => b.calls - a.calls || (a.tool < b.tool ? -1 : 1)),
    totals: figuresOf(used.map(([, tally]) => tally)),
    ...(failures && { errors: failures }),
    ...coverageAbout('content', { ...snapshot, problems: [...snapshot.problems, ...problems] }, options),
  };
}

/** `tallies` has one for each of the part's names that is a wanted tool. */
function addCalls(
  tools: PartTools,
  tallies: (Tally | undefined)[],
  isInTime: ((time: number | undefined) => boolean) | undefined,
  failed: CallRow[],
): void {
  const { time: TIME, tool: TOOL, outcome: OUTCOME, durationMs: DURATION, outputBytes: BYTES } = TOOL_COLUMNS;
  const { numbers } = tools;
  for (let at = 0; at < numbers.length; at += TOOL_WIDTH) {
    const outcome = numbers[at + OUTCOME]!;
    const tally = tallies[numbers[at + TOOL]!];
    if (!tally || outcome === REPEAT || (isInTime && !isInTime(numbers[at + TIME] || undefined))) continue;
    tally.calls++;
    if (outcome === TOOL_OUTCOMES.unanswered) continue;
    tally.sizes.push(numbers[at + BYTES]!);
    if (numbers[at + DURATION]! >= 0) tally.durations.push(numbers[at + DURATION]!);
    if (outcome !== TOOL_OUTCOMES.failed) continue;
    tally.failed++;
    failed.push({ tools, at });
  }
}

function figuresOf(tallies: Tally[]): ToolFigures {
  const calls = tallies.reduce((sum, tally) => sum + tally.calls, 0);
  const failed = tallies.reduce((sum, tally) => sum + tally.failed, 0);
  const durations = sorted(tallies.map((tally) => tally.durations));
  const sizes = sorted(tallies.map((tally) => tally.sizes));
  let outputBytes = 0;
  for (let at = 0; at < sizes.length; at++) outputBytes += sizes[at]!;
  return {
    calls,
    failed,
    failureRate: failed && failed / calls,
    unanswered: calls - sizes.length,
    p50DurationMs: percentile(durations, 50),
    p95DurationMs: percentile(durations, 95),
    outputBytes,
    p50OutputBytes: percentile(sizes, 50),
    p95OutputBytes: percentile(sizes, 95),
  };
}

function sorted(lists: number[][]): Float64Array {
  const all = new Float64Array(lists.reduce((sum, { length }) => sum + length, 0));
  lists.reduce((at, list) => (all.set(list, at), at + list.length), 0);
  return all.sort();
}

function percentile(ascending: Float64Array, rank: number): number | null {
  return ascending[Math.ceil((ascending.length * rank) / 100) - 1] ?? null;
}
