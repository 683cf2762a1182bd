// The stored state of `groupTurns` and `detectAlerts`. A field may be added as optional.
import * as z from 'zod/mini';
import type { TurnEvent } from './events.js';
import { ALERT_CODES } from './rules/turn-codes.js';
import { tokenCountsState } from './state-schemas.js';

const number = z.number();
const totals = z.looseObject({
  calls: number,
  ...tokenCountsState.shape,
  cost: number,
  unpricedCalls: number,
  unmeteredCalls: number,
});

/** The fields that are computed with. The rest of a turn is only passed on. */
const turn = z.looseObject({
  number,
  durationMs: number,
  toolCalls: number,
  toolErrors: number,
  tools: z.array(z.object({ name: z.string(), calls: number })),
  usage: totals,
  compactions: number,
  cacheMisses: number,
  missedTokens: number,
});

const turns = z.object({
  count: number,
  turn: z.optional(z.custom<TurnEvent>((value) => turn.safeParse(value).success)),
  run: z.optional(
    z.object({ id: z.optional(z.string()), ended: z.optional(number), hasFailed: z.optional(z.boolean()) }),
  ),
  repeats: z.optional(
    z.object({
      open: z.array(z.object({ id: z.string(), tool: z.string(), input: z.string(), checksum: number })),
      counts: z.array(z.tuple([number, number])),
    }),
  ),
  cache: z.object({ context: number, hasCache: z.boolean() }),
  missHistory: z.string(),
  isCovered: z.boolean(),
});

const streak = z.object({
  turns: number,
  usage: z.custom<TurnEvent['usage']>((value) => totals.safeParse(value).success),
  cacheMisses: number,
  missedTokens: number,
});

const alerts = z.object({ turns, raised: z.array(z.enum(ALERT_CODES)), failing: streak, missing: streak });

export const groupTurnsState = z.array(z.tuple([z.string(), turns]));
export const detectAlertsState = z.array(z.tuple([z.string(), alerts]));

/** The sums of some turns in a row. */
export type Streak = z.infer<typeof streak>;
export type AlertsState = z.infer<typeof alerts>;
