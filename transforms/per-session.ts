// A tail interleaves the events of many sessions. This gives each session a core of its own.
import type { TranscriptEvent } from './events.js';
import type { Emit, Stage } from './stage.js';

/** Past this many, the session that has been quiet longest is ended. */
const MAX_SESSIONS = 1000;

export type SessionStates<State> = [sessionId: string, state: State][];

/** A session's core is finished at its summary, before that is passed on. The cores pass on all other events. */
export function perSession<State>(
  emit: Emit<TranscriptEvent>,
  create: (state?: State) => Stage<TranscriptEvent, State>,
  states: SessionStates<State> = [],
): Stage<TranscriptEvent, SessionStates<State>> {
  /** In the order of their latest events. */
  const cores = new Map(states.map(([id, state]) => [id, create(state)]));
  let latest: string | undefined;

  function end(id: string): void {
    cores.get(id)?.finish();
    cores.delete(id);
  }

  function coreOf(id: string): Stage<TranscriptEvent, State> {
    const known = cores.get(id);
    if (known && id === latest) return known;
    const core = known ?? create();
    cores.delete(id);
    cores.set((latest = id), core);
    if (cores.size > MAX_SESSIONS) end(cores.keys().next().value!);
    return core;
  }

  return {
    write(event) {
      const id = event.sessionId ?? '';
      // Without `extractHeader`, only headers have an id.
      if (event.type === 'session') end('');
      if (event.type === 'summary') end(id);
      if (event.type === 'summary' || event.type === 'session') emit(event);
      else coreOf(id).write(event);
    },
    finish: () => [...cores.keys()].forEach(end),
    state: () => [...cores].map(([id, core]) => [id, core.state()]),
  };
}
