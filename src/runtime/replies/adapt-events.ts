import type { ToolUseBlock, TranscriptEvent } from '../../../transforms/events.js';
import { defined, type JsonObject } from '../../../transforms/json-fields.js';
import type { Emit } from '../../../transforms/stage.js';
import { createSdkAdapter, isEvent } from '../../../transforms/stages/adapt-sdk.js';
import type { Callbacks } from './callbacks.js';
import { createSubscriber, reportOf, type RunReport } from './subscribe.js';

/**
 * Returns a function that takes the messages of a host's own `query()`, or the events of a session, one at a time, and
 * calls OpenClaw's callbacks for them.
 */
export function adaptCsdkEventToOpenClawCallbacks(callbacks: Callbacks): ((event: object) => void) & RunReport {
  const subscriber = createSubscriber(callbacks);
  const withToolProgress = inferToolProgress(subscriber);
  const adapter = createSdkAdapter(withToolProgress, {});
  function handle(event: object): void {
    if (isEvent(event)) withToolProgress(event);
    else adapter.writeMessage(event as JsonObject);
  }
  return Object.assign(handle, reportOf(subscriber.telemetry));
}

/** The SDK does not say when a tool starts or ends. A result shows both, where no event has. */
function inferToolProgress(emit: Emit<TranscriptEvent>): Emit<TranscriptEvent> {
  const calls = new Map<string, ToolUseBlock & { hasStarted?: true }>();

  function start(id: string, parentToolUseId: string | undefined): void {
    const call = calls.get(id);
    if (!call || call.hasStarted) return;
    call.hasStarted = true;
    emit(
      defined({
        type: 'tool_progress',
        phase: 'start',
        toolUseId: id,
        toolName: call.name,
        input: call.input,
        parentToolUseId,
      }),
    );
  }

  return (event) => {
    if (event.type === 'message') {
      for (const block of event.blocks) if (block.type === 'tool_use') calls.set(block.id, { ...block });
    } else if (event.type === 'tool_progress') {
      if (event.phase === 'update') start(event.toolUseId, event.parentToolUseId);
      else calls.delete(event.toolUseId);
    } else if (event.type === 'tool_result') {
      const { toolUseId = '', parentToolUseId, blocks, details, isError } = event;
      const toolName = calls.get(toolUseId)?.name;
      start(toolUseId, parentToolUseId);
      calls.delete(toolUseId);
      const outcome = { blocks, details, isError, parentToolUseId };
      if (toolName !== undefined)
        emit(defined({ type: 'tool_progress', phase: 'end', toolUseId, toolName, ...outcome }));
    }
    emit(event);
  };
}
