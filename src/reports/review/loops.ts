// Waste in a looping turn: the calls that only repeated a tool call with the same result.
import { groupBy } from '../../../transforms/group-by.js';
import { LOOP_TIMES } from '../../../transforms/rules/alerts.js';
import { TOOL_COLUMNS, TOOL_FLAGS, TOOL_WIDTH } from '../../scan/tables/columns.js';
import type { ToolRow } from '../../store/ownership/tool-calls.js';
import type { ReviewedCall } from './calls.js';
import { chargeWhole, jobOf, type WasteRule } from './charge.js';

interface ToolCall {
  time: number;
  fingerprint: number;
}

export const loops: WasteRule = (turns, calls) =>
  turns.flatMap((placed) => {
    const { repeatedCall, turn } = placed;
    if (!repeatedCall || turn.repeated!.times < LOOP_TIMES) return [];
    const subject = jobOf(placed) ?? `${turn.sessionId} ${columnOf(repeatedCall, TOOL_COLUMNS.fingerprint)}`;
    return repeating(calls.ofTurn(placed), toolCallsBeside(repeatedCall)).map((call) =>
      chargeWhole('loop', subject, call),
    );
  });

/** The calls whose tool calls were all repeats. A loop can go round several tool calls, and the first of each is fair. */
function repeating(calls: ReviewedCall[], tools: ToolCall[]): ReviewedCall[] {
  const alike = groupBy(tools, ({ fingerprint }) => (fingerprint === 0 ? [] : [fingerprint]));
  const onlyRepeats = new Map<ReviewedCall, boolean>();
  let at = 0;
  for (const tool of tools) {
    // Some programs log a call's tokens a moment after its tool calls.
    while (at < calls.length && (calls[at]!.time ?? 0) < tool.time) at++;
    const [call, same = []] = [calls[at], alike.get(tool.fingerprint)];
    if (call) onlyRepeats.set(call, onlyRepeats.get(call) !== false && same.length >= LOOP_TIMES && same[0] !== tool);
  }
  return calls.filter((call) => onlyRepeats.get(call));
}

/** Those of its turn, itself included. */
function toolCallsBeside(one: ToolRow): ToolCall[] {
  const { tools } = one;
  const isOfTurn = (at: number): boolean =>
    columnOf({ tools, at }, TOOL_COLUMNS.turn) === columnOf(one, TOOL_COLUMNS.turn);
  const found: ToolCall[] = [];
  let { at } = one;
  while (isOfTurn(at - TOOL_WIDTH)) at -= TOOL_WIDTH;
  for (; isOfTurn(at); at += TOOL_WIDTH) {
    const row = { tools, at };
    if (columnOf(row, TOOL_COLUMNS.flags) & TOOL_FLAGS.duplicate) continue;
    found.push({ time: columnOf(row, TOOL_COLUMNS.time), fingerprint: columnOf(row, TOOL_COLUMNS.fingerprint) });
  }
  return found;
}

function columnOf({ tools, at }: ToolRow, column: number): number {
  return tools.numbers[at + column]!;
}
