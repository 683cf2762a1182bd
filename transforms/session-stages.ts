import type { TranscriptEvent } from './events.js';
import type { LazyEvent } from './lazy-events.js';
import type { Emit, Stage } from './stage.js';
import { createAccumulator } from './stages/accumulate-usage.js';
import { createHeaderStage, type HeaderOptions } from './stages/extract-header.js';
import { createLinker } from './stages/link-tools.js';
import type { SessionStagesState } from './state-schemas.js';

/**
 * The stages that the events of every source go through: `extractHeader`, `linkTools`, `accumulateUsage`. They mutate
 * the events.
 */
export function createSessionStages(
  emit: Emit<TranscriptEvent>,
  options: HeaderOptions = {},
  state?: SessionStagesState,
): Stage<LazyEvent, SessionStagesState> & { retain(): void } {
  const usage = createAccumulator(emit as Emit<LazyEvent>, state?.usage);
  const tools = createLinker(usage.write, state?.tools);
  const header = createHeaderStage(tools.write, options, state?.header);
  return {
    write: header.write,
    retain: () => tools.retain(),
    finish() {
      for (const stage of [header, tools, usage]) stage.finish();
    },
    state: () => ({ header: header.state(), tools: tools.state(), usage: usage.state() }),
  };
}
