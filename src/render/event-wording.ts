// The wording of events, shared by every format. All of it is raw text, for each format to escape.
import type {
  Block,
  MessageEvent,
  SummaryEvent,
  ToolResultEvent,
  ToolUseBlock,
  TranscriptEvent,
} from '../../transforms/events.js';
import { conventions } from '../../transforms/formats/conventions.js';
import { describeCall, describeInput, sentMessage } from '../../transforms/formats/tool-actions.js';
import { asObject, asText } from '../../transforms/json-fields.js';
import { clip } from '../../transforms/rules/clip.js';
import { isFinalFailure } from '../../transforms/rules/turns.js';
import { formatBytes, formatCompact, formatDollars, formatDuration, plural } from './figures.js';
import { describeSplit, formatSpend } from './spend.js';
import type { ViewFields } from './view.js';

/** An argument this short can be read in a call's heading. */
const SHORT_INPUT = 60;

const NAME_LENGTH = 40;

const SPEAKERS: Record<string, string> = {
  bashExecution: 'shell',
  branchSummary: 'branch summary',
  compactionSummary: 'compaction summary',
};

/** Bookkeeping that a reader of the conversation is not shown. */
export function isHidden(message: MessageEvent): boolean {
  return message.display === false || conventions.readNestedCall(message) !== undefined;
}

/** Whether a person or a model wrote it, as opposed to OpenClaw or a shell. */
export function isWritten({ role, origin = 'person' }: MessageEvent): boolean {
  return role === 'assistant' || (role === 'user' && origin === 'person');
}

export function describeSpeaker({ role, origin, customType, parentToolUseId, sender }: MessageEvent): string {
  if (role === 'assistant' && parentToolUseId !== undefined) return 'assistant (subagent)';
  if (role === 'user' && origin !== undefined && origin !== 'person' && origin !== 'command') return `user (${origin})`;
  // The role stays, so that no one can take a name that passes for the assistant's.
  const name = role === 'user' ? (sender?.name ?? sender?.id) : undefined;
  if (name) return `user ${clip(name, NAME_LENGTH)}`;
  return customType ?? (Object.hasOwn(SPEAKERS, role) ? SPEAKERS[role]! : role);
}

/** A run that failed before any reply is shown as a failed reply is, with its time and its turn. */
export function asShown<Event extends TranscriptEvent>(event: Event & ViewFields): Event | (MessageEvent & ViewFields) {
  if (event.type !== 'custom_message' || !isFinalFailure(event)) return event;
  const { id, timestamp, turnNumber, customType, blocks, details } = event;
  const errorMessage = blocksText(blocks) || asText(asObject(details)?.error);
  return {
    type: 'message',
    role: 'custom',
    customType,
    id,
    timestamp,
    turnNumber,
    blocks: [],
    stopReason: 'error',
    errorMessage,
  };
}

/** Model, tokens, cost and anything unusual about a reply. */
export function describeReply(message: MessageEvent & ViewFields): string[] {
  const { model, responseModel, usage, synthetic, duplicate, stopReason, turnNumber, estimate } = message;
  const served = responseModel && responseModel !== model ? `${responseModel} by way of ${model}` : model;
  const facts = [turnNumber ? `turn ${turnNumber}` : undefined, served, synthetic ? 'not from a model' : undefined];
  if (usage && usage.totalTokens > 0) {
    const cost =
      estimate?.estimatedCost !== undefined
        ? `~${formatDollars(estimate.estimatedCost)}`
        : usage.cost === undefined
          ? 'unpriced'
          : formatDollars(usage.cost);
    facts.push(`${formatCompact(usage.totalTokens)} tokens`, duplicate ? 'repeated, counted once' : cost);
  }
  if (stopReason === 'aborted' || stopReason === 'error' || stopReason === 'length') facts.push(stopReason);
  return facts.filter((fact) => fact !== undefined);
}

export function describeOutcome({ isError, durationMs, linked, details }: ToolResultEvent): string[] {
  const { exitCode } = asObject(details) ?? {};
  return [
    isError ? 'failed' : 'ok',
    typeof exitCode === 'number' && exitCode !== 0 ? `exit ${exitCode}` : undefined,
    durationMs === undefined ? undefined : formatDuration(durationMs),
    linked === false ? 'no matching call' : undefined,
  ].filter((fact) => fact !== undefined);
}

/** A channel answers a sent message with ids that tell a reader nothing. Another session may answer with words. */
export function isDeliveryReceipt({ name, input }: ToolUseBlock, { isError }: ToolResultEvent): boolean {
  const sent = sentMessage(name, input);
  return sent !== undefined && sent.channel !== 'session' && !isError;
}

export function diffOf(result: ToolResultEvent): string | undefined {
  return asText(asObject(result.details)?.diff);
}

/** All of a call's arguments, where its main one does not say it all. Long texts keep their own lines. */
export function describeArguments(input: unknown): string | undefined {
  const fields = Object.entries(asObject(input) ?? {});
  const main = describeInput(input);
  if (fields.length <= 1 && main.length <= SHORT_INPUT && !main.includes('\n')) return undefined;
  if (fields.length === 0) return main;
  const lines = fields.map(([name, value]) => {
    const text = typeof value === 'string' ? value : (JSON.stringify(value, null, 2) ?? '');
    return text.includes('\n') ? `${name}:\n${text.replace(/^/gm, '  ')}` : `${name}: ${text}`;
  });
  return lines.join('\n');
}

/** The text of a block, or a placeholder for one that has none. */
export function describeBlock(block: Block): string {
  switch (block.type) {
    case 'text':
      return block.text;
    case 'thinking':
      return block.redacted ? '[redacted]' : block.thinking;
    case 'tool_use':
      return `${block.name} ${describeCall(block.name, block.input)}`;
    case 'image':
      return `[${[block.mimeType ?? 'image', ...(block.size === undefined ? [] : [formatBytes(block.size)])].join(', ')}]`;
    case 'unknown':
      return `[${asText(asObject(block.block)?.type) ?? 'unknown'} block]`;
  }
}

export function blocksText(blocks: Block[]): string {
  return blocks.map(describeBlock).join('\n');
}

/** One line for an event that marks a change in the conversation; undefined for any other. */
export function describeMarker(event: TranscriptEvent): string | undefined {
  switch (event.type) {
    case 'model_change':
      return `model: ${[event.provider, event.model].filter(Boolean).join('/')}`;
    case 'thinking_level_change':
      return `thinking: ${event.thinkingLevel ?? 'unknown'}`;
    case 'compaction':
      return `compacted${event.tokensBefore === undefined ? '' : ` from ${formatCompact(event.tokensBefore)} tokens`}`;
    case 'branch_summary':
      return 'returned from another branch';
    case 'reset':
      return `reset${event.reason === undefined || event.reason === 'reset' ? '' : ` (${event.reason})`}`;
    case 'leaf':
      return 'rewound to an earlier message';
    case 'session_info':
      return event.name === undefined ? undefined : `named: ${event.name}`;
    case 'usage':
      return event.usage.cost === undefined || event.pricedCalls === 0
        ? undefined
        : `${formatDollars(event.usage.cost)} for the last ${plural(event.pricedCalls, 'call')} of ${event.model ?? 'the model'}`;
    case 'label':
      return event.label === undefined ? undefined : `label: ${event.label}`;
    default:
      return undefined;
  }
}

export function describeSummary(summary: SummaryEvent & ViewFields): string[] {
  const { usage, toolErrors, unansweredCalls, orphanResults, diagnostics } = summary;
  return [
    plural(summary.messages, 'message'),
    plural(summary.toolCalls, 'tool call'),
    toolErrors > 0 && `${toolErrors} failed`,
    unansweredCalls > 0 && `${unansweredCalls} unanswered`,
    orphanResults > 0 && plural(orphanResults, 'orphan result'),
    `${formatCompact(usage.totalTokens)} tokens`,
    formatSpend({ ...usage, ...summary.estimate }),
    usage.unmeteredCalls > 0 && `${plural(usage.unmeteredCalls, 'call')} unmetered`,
    diagnostics > 0 && plural(diagnostics, 'diagnostic'),
  ].filter((fact) => fact !== false);
}

/** What the figure in `describeSummary` is made of. One line, or none. */
export function describeSummarySplit({ usage, estimate }: SummaryEvent & ViewFields): string[] {
  return describeSplit({ ...usage, ...estimate });
}
