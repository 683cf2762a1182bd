import { createAccumulator } from './accumulate-usage.js';
import type { TranscriptEvent } from './events.js';
import { createHeaderStage, type HeaderOptions } from './extract-header.js';
import { createLinker } from './link-tools.js';
import type { Emit, Stage } from './stage.js';
import type { ChainState } from './state-schemas.js';

/**
 * The stages that the events of every source go through: `extractHeader`, `linkTools`, `accumulateUsage`. They write on
 * the events.
 */
export function createChain(
  emit: Emit<TranscriptEvent>,
  options: HeaderOptions = {},
  state?: ChainState,
): Stage<TranscriptEvent, ChainState> {
  const usage = createAccumulator(emit, state?.usage);
  const tools = createLinker(usage.write, state?.tools);
  const header = createHeaderStage(tools.write, options, state?.header);
  return {
    write: header.write,
    finish() {
      for (const stage of [header, tools, usage]) stage.finish();
    },
    state: () => ({ header: header.state(), tools: tools.state(), usage: usage.state() }),
  };
}
