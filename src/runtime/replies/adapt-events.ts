import type { ToolUseBlock, TranscriptEvent } from '../../../transforms/events.js';
import { createSdkDecoder } from '../../../transforms/formats/claude-sdk/index.js';
import { defined, type JsonObject } from '../../../transforms/json-fields.js';
import { ToolPairing } from '../../../transforms/rules/tool-pairing.js';
import type { Emit } from '../../../transforms/stage.js';
import { isEvent } from '../../../transforms/formats/claude-sdk/stage.js';
import type { Callbacks } from './callbacks.js';
import { createSubscriber, reportOf, type RunReport } from './subscribe.js';

/**
 * Returns a function that takes the messages of a host's own `query()`, or the events of a session, one at a time, and
 * calls OpenClaw's callbacks for them.
 */
export function adaptCsdkEventToOpenClawCallbacks(callbacks: Callbacks): ((event: object) => void) & RunReport {
  const subscriber = createSubscriber(callbacks);
  const withToolProgress = inferToolProgress(subscriber);
  const decoder = createSdkDecoder(withToolProgress, false);
  function handle(event: object): void {
    if (isEvent(event)) withToolProgress(event);
    else decoder.write(event as JsonObject);
  }
  return Object.assign(handle, reportOf(subscriber.telemetry));
}

/** The SDK does not say when a tool starts or ends. A result shows both, where no event has. */
function inferToolProgress(emit: Emit<TranscriptEvent>): Emit<TranscriptEvent> {
  const calls = new ToolPairing<ToolUseBlock & { hasStarted?: true }>();

  function start(id: string, parentToolUseId: string | undefined): void {
    const call = calls.peek(id);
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
      calls.follow(event, (call) => ({ ...call }));
    } else if (event.type === 'tool_progress') {
      if (event.phase === 'update') start(event.toolUseId, event.parentToolUseId);
      else calls.close(event.toolUseId);
    } else if (event.type === 'tool_result') {
      const { toolUseId = '', parentToolUseId, blocks, details, isError } = event;
      const toolName = calls.peek(toolUseId)?.name;
      start(toolUseId, parentToolUseId);
      calls.close(toolUseId);
      const outcome = { blocks, details, isError, parentToolUseId };
      if (toolName !== undefined)
        emit(defined({ type: 'tool_progress', phase: 'end', toolUseId, toolName, ...outcome }));
    }
    emit(event);
  };
}
