import { defineStage, onCopies, type StageFactory } from '../define-stage.js';
import { retain, type Text } from '../fields/span.js';
import { conventions } from '../formats/conventions.js';
import type { LazyEvent, LazyMessage, LazyResult, LazyToolUse } from '../lazy-events.js';
import { timeOf, type Time } from '../rules/time.js';
import { ToolPairing } from '../rules/tool-pairing.js';
import type { Emit, Stage } from '../stage.js';
import { linkerState, type LinkerState } from '../state-schemas.js';

export interface OpenCall {
  id: Text;
  name: string;
  messageId?: Text | undefined;
  timestamp?: Time | undefined;
  isWrapped?: boolean | undefined;
  hasFailed?: boolean | undefined;
}

/** Pairs each tool result with its call, and shows wrapped calls under their real names. */
export const linkTools: StageFactory = defineStage<LinkerState>({
  name: 'linkTools',
  stateSchema: linkerState,
  create: (emit, state) => onCopies(createLinker(emit as Emit<LazyEvent>, state)),
});

/** Mutates the events that it is given. */
export function createLinker(
  emit: Emit<LazyEvent>,
  state?: LinkerState,
): Stage<LazyEvent, LinkerState> & { retain(): void } {
  const pairing = new ToolPairing<OpenCall>();
  for (const call of state?.open ?? []) pairing.open(call.id, { ...call });

  function write(event: LazyEvent): void {
    if (event.type === 'tool_result') {
      link(event, pairing.close(event.toolUseId));
    } else {
      if (event.type === 'message') unwrapCalls(event, pairing);
      pairing.follow(event, openCallOf);
    }
    emit(event);
  }

  return {
    write,
    retain: () => retain(pairing.waiting()),
    finish() {},
    state: () => JSON.parse(JSON.stringify({ open: pairing.waiting() })) as LinkerState,
  };
}

/** Gives the message its real calls, or notes that the record of an inner call shows a failure. */
export function unwrapCalls(message: LazyMessage, pairing: Pick<ToolPairing<OpenCall>, 'peek'>): void {
  const nested = conventions.readNestedCall(message);
  const parent = nested?.hasFailed ? pairing.peek(nested.parentId) : undefined;
  if (parent?.isWrapped) parent.hasFailed = true;
  for (let at = 0; at < message.blocks.length; at++) {
    const block = message.blocks[at]!;
    const real = block.type === 'tool_use' ? conventions.unwrapCall(block) : undefined;
    if (real) message.blocks = message.blocks.with(at, real);
  }
}

function openCallOf({ id, name, wrapper }: LazyToolUse, message: LazyMessage): OpenCall {
  return {
    id,
    name,
    messageId: message.id,
    timestamp: message.timestamp,
    isWrapped: wrapper !== undefined || undefined,
  };
}

/** Gives a result what its call knows. */
export function link(result: LazyResult, call: OpenCall | undefined): void {
  // A result that is read back was unwrapped before it was printed.
  const isUnwrapped = result.linked === true;
  result.linked = call !== undefined;
  if (!call) return;
  if (call.isWrapped && !isUnwrapped) conventions.unwrapResult(result);
  result.toolUseId = call.id;
  if (call.name !== '') result.toolName = call.name;
  if (call.hasFailed) result.isError = true;
  if (call.messageId !== undefined) result.callMessageId = call.messageId;
  const durationMs = (timeOf(result.timestamp) ?? Number.NaN) - (timeOf(call.timestamp) ?? Number.NaN);
  if (durationMs >= 0) result.durationMs = durationMs;
}
