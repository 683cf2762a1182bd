// What an item of waste says. Each sentence is meant to fit one line of a terminal.
import { thousands } from '../../../transforms/rules/alerts.js';
import type { WasteKind } from '../../apps/app.js';
import type { StoredSession } from '../../store/sessions/stored-session.js';
import type { PlacedTurn } from '../turns/turn-details.js';
import type { Charge } from './charge.js';

/** For an app that names none of its own. */
const REMEDIES: Record<WasteKind, string> = {
  loop: 'Stop such a run, and tell the agent when to give up.',
  failing: 'Fix the cause of the error before it runs again.',
  heartbeat: 'Run heartbeats less often, or on a cheaper model.',
  cron: 'Run the job less often, or on a cheaper model.',
  cache: 'Keep the system prompt and the tools the same from call to call.',
  context: 'Compact after a large output, and start anew between tasks.',
};

export function remedyFor(kind: WasteKind, { copies }: StoredSession): string {
  return copies[0].transcript.app.remedies?.[kind] ?? REMEDIES[kind];
}

export function describeWaste(charges: Charge[], { turn }: PlacedTurn, turns: number): string {
  const count = (amount: number, noun: string): string => `${amount} ${noun}${amount === 1 ? '' : 's'}`;
  const most = (amountOf: (charge: Charge) => number): string =>
    thousands(charges.reduce((peak, charge) => Math.max(peak, amountOf(charge)), 0));
  switch (charges[0]!.kind) {
    case 'loop': {
      const { tool, input, times, isError } = turn.repeated!;
      const what = `the same ${isError ? 'error' : 'result'} ${times} times`;
      return `${turns > 1 ? `${turns} loops, one with` : 'A loop got'} ${what}: ${tool} ${input}`.trimEnd();
    }
    case 'failing':
      return `${count(turns, 'more turn')} failed after the first${turn.error ? `: ${turn.error}` : ''}`;
    case 'heartbeat':
      return `${count(turns, 'heartbeat')} did nothing, on up to ${most(({ call }) => call.context)} tokens of context`;
    case 'cron':
      return `${count(turns, 'cron run')} did nothing`;
    case 'cache':
      return `${count(charges.length, 'call')} missed a warm cache`;
    case 'context':
      return `${count(charges.length, 'call')} carried a context of up to ${most(({ call }) => call.context)} tokens`;
  }
}
