import { defineStage, type StageFactory } from '../define-stage.js';
import type { TranscriptEvent } from '../events.js';
import { perSession, type SessionStates } from '../per-session.js';
import { TurnTracker, type TurnsState } from '../rules/turn-tracker.js';
import type { Emit, Stage } from '../stage.js';
import { groupTurnsState } from '../turn-state.js';

export interface TurnOptions {
  /**
   * Gives a turn at its final reply or error, as a tail may want, without waiting for the next prompt. A retry or a cost
   * that follows is then a turn of its own, with no prompt.
   */
  eager?: boolean | undefined;
}

/** Passes every event on, and adds a `turn` before the prompt, reset or summary that ends one. */
export const groupTurns: StageFactory<TurnOptions> = defineStage<SessionStates<TurnsState>, TurnOptions>({
  name: 'groupTurns',
  stateSchema: groupTurnsState,
  create: (emit, states, options) => perSession(emit, (state) => grouper(emit, options, state), states),
});

function grouper(
  emit: Emit<TranscriptEvent>,
  { eager }: TurnOptions,
  state: TurnsState | undefined,
): Stage<TranscriptEvent, TurnsState> {
  const tracker = new TurnTracker(emit, state);
  return {
    write(event) {
      tracker.write(event);
      emit(event);
      if (eager && tracker.turn?.outcome !== 'unfinished') tracker.close();
    },
    finish: () => tracker.close(),
    state: () => tracker.state(),
  };
}
