// The work between a prompt and its reply, which a document folds into one line.
import type { MessageEvent, ToolResultEvent, ToolUseBlock } from '../../transforms/events.js';
import { sentMessage } from '../../transforms/formats/tool-actions.js';
import { contentText } from '../../transforms/rules/content.js';
import { describeSpeaker } from './event-wording.js';
import { formatCount, formatDuration, plural } from './figures.js';

/** A tool call with its result. An orphan result has no call, and an unanswered call no result. */
export interface Exchange {
  call?: ToolUseBlock | undefined;
  result?: ToolResultEvent | undefined;
}

export interface MessagePart {
  message: MessageEvent;
  facts: string[];
  exchanges: Exchange[];
  /** Given with the message that begins one. */
  turn?: number | undefined;
}

export interface NoticePart {
  title: string;
  text?: string | undefined;
  isWarning?: boolean;
}

export type Part = MessagePart | NoticePart | { orphan: Exchange };

export interface StepsSummary {
  /** Such as `12 steps`. */
  count: string;
  /** What failed or has no result. */
  trouble: string[];
  duration: string | undefined;
  /** The most used first. */
  tools: string[];
}

/** The same parts in order, with each run of steps as one array. */
export function groupSteps(parts: Part[]): (Part | Part[])[] {
  const grouped: (Part | Part[])[] = [];
  let run: Part[] = [];

  function endRun(next?: Part): void {
    const [first, last] = [run.findIndex(isWork), run.findLastIndex((part) => exchangesOf(part).length > 0)];
    const steps = last < 0 ? [] : run.slice(first, last + 1);
    const rest = run.slice(last + 1);
    const isAnswered = [...rest, next].some((part) => part && isWork(part) && (hasWords(part) || isSent(part)));
    const words = isAnswered ? [] : takeLastWords(steps);
    for (const part of [...(last < 0 ? [] : [...run.slice(0, first), steps]), ...words, ...rest]) grouped.push(part);
    if (next) grouped.push(next);
    run = [];
  }

  for (const part of parts) {
    if (staysInView(part)) endRun(part);
    else run.push(part);
  }
  endRun();
  return grouped;
}

export function summarizeSteps(steps: Part[]): StepsSummary {
  const exchanges = steps.flatMap(exchangesOf);
  const failed = exchanges.filter(({ result }) => result?.isError).length;
  const unanswered = exchanges.filter(({ result }) => !result).length;
  const times = [
    ...steps.map((part) => ('message' in part ? part.message : undefined)),
    ...exchanges.map(({ result }) => result),
  ]
    .flatMap((event) => Date.parse(event?.timestamp ?? '') || [])
    .sort((a, b) => a - b);
  const uses = new Map<string, number>();
  for (const exchange of exchanges) uses.set(toolOf(exchange), (uses.get(toolOf(exchange)) ?? 0) + 1);
  return {
    count: plural(exchanges.length, 'step'),
    trouble: [
      ...(failed > 0 ? [`${formatCount(failed)} failed`] : []),
      ...(unanswered > 0 ? [`${formatCount(unanswered)} with no result`] : []),
    ],
    duration: times.at(-1) === times[0] ? undefined : formatDuration(times.at(-1)! - times[0]!),
    tools: [...uses].sort(([, a], [, b]) => b - a).map(([tool, count]) => (count > 1 ? `${tool} ×${count}` : tool)),
  };
}

/** A step is the assistant's, unless it says otherwise. */
export function stepFacts({ message, facts }: MessagePart): string[] {
  const speaker = describeSpeaker(message);
  return speaker === 'assistant' ? facts : [speaker, ...facts];
}

export function toolOf({ call, result }: Exchange): string {
  return call?.name ?? result?.toolName ?? 'tool';
}

/** A prompt, a finished reply, a message sent to someone, or a warning. */
function staysInView(part: Part): boolean {
  if (!('message' in part)) return 'title' in part && part.isWarning === true;
  const { message, exchanges, turn } = part;
  const isReply = message.stopReason === 'stop' && message.parentToolUseId === undefined && exchanges.length === 0;
  return turn !== undefined || (isReply && hasWords(part)) || isSent(part);
}

/** Where no reply follows, what the last step said is the nearest thing to one. */
function takeLastWords(steps: Part[]): Part[] {
  const last = steps.at(-1);
  if (!last || !('message' in last) || !(hasWords(last) || last.message.errorMessage)) return [];
  const { message } = last;
  const blocks = message.blocks.filter(({ type }) => type !== 'text');
  steps[steps.length - 1] = { ...last, facts: [], message: { ...message, blocks, errorMessage: undefined } };
  return [
    { ...last, exchanges: [], message: { ...message, blocks: message.blocks.filter(({ type }) => type === 'text') } },
  ];
}

function exchangesOf(part: Part): Exchange[] {
  return 'message' in part ? part.exchanges : 'orphan' in part ? [part.orphan] : [];
}

function isWork(part: Part): boolean {
  return exchangesOf(part).length > 0 || ('message' in part && part.message.role === 'assistant');
}

function hasWords(part: Part): boolean {
  return 'message' in part && contentText(part.message.blocks).trim() !== '';
}

function isSent(part: Part): boolean {
  return exchangesOf(part).some(({ call }) => call && sentMessage(call.name, call.input));
}
