// A tail may give a reply in parts where a full read joins them, so the two are compared by what was said and spent.
import assert from 'node:assert/strict';
import type { TranscriptEvent } from '../../transforms/events.js';

/** With `ignoresRepeats`, what several sources of one session hold counts once. */
export function checkContent(
  fault: string,
  actual: TranscriptEvent[],
  expected: TranscriptEvent[],
  { ignoresRepeats = false } = {},
): void {
  const listOf = (events: TranscriptEvent[]): string[] => {
    const items = events.flatMap(itemsOf).sort();
    return ignoresRepeats ? [...new Set(items)] : [...items, `${tokensIn(events)} tokens`];
  };
  checkEqual(fault, listOf(actual), listOf(expected));
}

/** As `assert.deepEqual`, but its message has both the fault and the difference. */
export function checkEqual(fault: string, actual: unknown, expected: unknown): void {
  try {
    assert.deepEqual(actual, expected);
  } catch (error) {
    (error as Error).message = `${fault}. ${(error as Error).message}`;
    throw error;
  }
}

function itemsOf(event: TranscriptEvent): string[] {
  if (event.type === 'diagnostic') return event.code === 'no-transcript' ? [] : [event.code];
  if (event.type === 'session' || event.type === 'compaction') return [`${event.sessionId} ${event.type}`];
  if (event.type === 'tool_result')
    return [`${event.sessionId} result ${event.toolUseId} ${event.isError} ${JSON.stringify(event.blocks)}`];
  if (event.type !== 'message') return [];
  return event.blocks.map((block) => `${event.sessionId} ${event.role} ${JSON.stringify(block)}`);
}

function tokensIn(events: TranscriptEvent[]): number {
  const calls = events.filter((event) => event.type === 'message' || event.type === 'usage');
  return calls.reduce((sum, { usage, duplicate }) => sum + (duplicate ? 0 : (usage?.totalTokens ?? 0)), 0);
}
