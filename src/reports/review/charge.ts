import type { WasteKind } from '../../apps/app.js';
import { threadOf } from '../alerts/thread.js';
import type { PlacedTurn } from '../turns/turn-details.js';
import { costOf, type ReviewedCall, type ReviewedCalls } from './calls.js';

/** What one call need not have cost. */
export interface Charge {
  kind: WasteKind;
  /** The charges of one kind and subject are one item. */
  subject: string;
  call: ReviewedCall;
  dollars: number;
  tokens: number;
}

/** Is given the turns of the sessions under review, oldest session first. */
export type WasteRule = (turns: PlacedTurn[], calls: ReviewedCalls) => Charge[];

/** For a call that need not have been made. */
export function chargeWhole(kind: WasteKind, subject: string, call: ReviewedCall): Charge {
  return { kind, subject, call, dollars: costOf(call), tokens: call.usage.totalTokens };
}

/** The same for all the runs of a cron job, and for all the heartbeats of an agent. Undefined for any other turn. */
export function jobOf({ stored, row }: PlacedTurn): string | undefined {
  const { app, agent, kind } = stored.label;
  if (row.isHeartbeat) return JSON.stringify([app, agent]);
  return kind === 'cron' ? threadOf(stored) : undefined;
}

/** Its cron job, or else its session. */
export function subjectOf({ stored }: PlacedTurn): string {
  return stored.label.kind === 'cron' ? threadOf(stored) : stored.label.id;
}
