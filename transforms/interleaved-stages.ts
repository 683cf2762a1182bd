// Events that are read back name their sessions, and come in any order. Each session gets stages of its own.
import type { TranscriptEvent } from './events.js';
import type { LazyEvent } from './lazy-events.js';
import { createSessionStages } from './session-stages.js';
import type { Emit, Stage } from './stage.js';
import type { ReaderState } from './state-schemas.js';

type State = ReaderState['interleaved'];

/** A session ends at the summary that was read, which its stages give anew, or else with the input. */
export function createInterleavedStages(
  emit: Emit<TranscriptEvent>,
  unnamed: Emit<LazyEvent>,
  state: State = [],
): Stage<LazyEvent, State> {
  const open = new Map(state.map(({ id, stages }) => [id, createSessionStages(emit, { sessionId: id }, stages)]));
  let latest = state.find(({ isLatest }) => isLatest)?.id;

  function end(id: string): void {
    open.get(id)?.finish();
    open.delete(id);
  }

  return {
    write(event) {
      const id = event.sessionId ?? (event.type === 'diagnostic' ? latest : undefined);
      if (id === undefined) return unnamed(event);
      if (event.type === 'summary') return end(id);
      let stages = open.get((latest = id));
      if (!stages) open.set(id, (stages = createSessionStages(emit, { sessionId: id })));
      stages.write(event);
    },
    finish: () => [...open.keys()].forEach(end),
    state: () =>
      open.size === 0
        ? undefined
        : [...open].map(([id, stages]) => ({ id, stages: stages.state(), isLatest: id === latest })),
  };
}
