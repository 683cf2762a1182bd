import { defineStage, type StageFactory } from '../define-stage.js';
import type { TranscriptEvent, TurnEvent, UsageTotals } from '../events.js';
import { defined } from '../json-fields.js';
import { perSession, type SessionStates } from '../per-session.js';
import { cacheSymptom, FAILING_TURNS, failingSymptom, showsHealth, symptomsOf, type Symptom } from '../rules/alerts.js';
import { atFlag, sessionCommand } from '../rules/show-command.js';
import type { AlertCode } from '../rules/turn-codes.js';
import { TurnTracker } from '../rules/turn-tracker.js';
import { addTotals, emptyTotals, roundCost } from '../rules/usage.js';
import type { Emit, Stage } from '../stage.js';
import { detectAlertsState, type AlertsState, type Streak } from '../turn-state.js';

/** Passes every event on, and adds an `alert` directly after the one that gives cause for it. */
export const detectAlerts: StageFactory = defineStage<SessionStates<AlertsState>>({
  name: 'detectAlerts',
  stateSchema: detectAlertsState,
  create: (emit, states) => perSession(emit, (state) => new Detector(emit, state), states),
});

class Detector implements Stage<TranscriptEvent, AlertsState> {
  readonly #emit: Emit<TranscriptEvent>;
  readonly #tracker: TurnTracker;
  /** Each is raised once, until the turn or the streak of turns that it concerns is over. */
  readonly #raised: Set<AlertCode>;
  /** The latest turns that failed, and those that missed the cache. */
  #failing: Streak;
  #missing: Streak;

  constructor(emit: Emit<TranscriptEvent>, state: AlertsState | undefined) {
    this.#emit = emit;
    this.#tracker = new TurnTracker((turn) => this.#endTurn(turn), state?.turns);
    this.#raised = new Set(state?.raised);
    this.#failing = state?.failing ?? noTurns();
    this.#missing = state?.missing ?? noTurns();
  }

  write(event: TranscriptEvent): void {
    this.#tracker.write(event);
    this.#emit(event);
    const { turn } = this.#tracker;
    if (!turn) return;
    for (const symptom of symptomsOf(turn)) this.#raise(symptom, turn.usage, turn, event);
    if (turn.outcome === 'error') {
      const { turns, usage } = withTurn(this.#failing, turn);
      if (turns >= FAILING_TURNS) this.#raise(failingSymptom(turns, turn.error), usage, turn, event);
    }
    if (turn.keepsMissing) {
      const { cacheMisses, missedTokens, usage } = withTurn(this.#missing, turn);
      this.#raise(cacheSymptom(cacheMisses, missedTokens), usage, turn, event);
    }
  }

  finish(): void {}

  state(): AlertsState {
    return { turns: this.#tracker.state(), raised: [...this.#raised], failing: this.#failing, missing: this.#missing };
  }

  #endTurn(turn: TurnEvent): void {
    if (turn.outcome === 'error') this.#failing = withTurn(this.#failing, turn);
    else if (showsHealth(turn)) this.#failing = noTurns();
    if (turn.cacheMisses > 0) this.#missing = withTurn(this.#missing, turn);
    else if (turn.usage.calls > 0) this.#missing = noTurns();
    for (const code of this.#raised) {
      const streak = code === 'failing' ? this.#failing : code === 'cache' ? this.#missing : undefined;
      if (!streak?.turns) this.#raised.delete(code);
    }
  }

  #raise(symptom: Symptom, usage: UsageTotals, turn: TurnEvent, cause: TranscriptEvent): void {
    if (this.#raised.has(symptom.code)) return;
    this.#raised.add(symptom.code);
    const { sessionId, number, promptId, timestamp } = turn;
    this.#emit(
      defined({
        type: 'alert',
        sessionId,
        timestamp: cause.timestamp,
        ...symptom,
        turn: number,
        promptId,
        usage: roundCost(usage),
        command: sessionCommand('show', sessionId ?? 'latest', atFlag({ id: promptId, timestamp })),
      }),
    );
  }
}

function noTurns(): Streak {
  return { turns: 0, usage: emptyTotals(), cacheMisses: 0, missedTokens: 0 };
}

function withTurn(streak: Streak, turn: TurnEvent): Streak {
  const usage = { ...streak.usage };
  addTotals(usage, turn.usage);
  return {
    turns: streak.turns + 1,
    usage,
    cacheMisses: streak.cacheMisses + turn.cacheMisses,
    missedTokens: streak.missedTokens + turn.missedTokens,
  };
}
