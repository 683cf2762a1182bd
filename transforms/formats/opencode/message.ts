// The events of one message with its parts.
import type { FormatContext, LazyBlock, LazyEvent, LazyMessage, Usage } from '../../index.js';
import { countsOf } from './counting.js';
import type { Info, Part } from './fields.js';
import { blockOf, resultOf } from './parts.js';
import type { OpenCodeState } from './state.js';

export interface Message {
  id: string;
  created: number | undefined;
  /** Undefined where its record is damaged. */
  info: Info | undefined;
  parts: Part[];
  /** A tail gave it before it had its tokens. */
  isLate?: boolean | undefined;
}

/** One request. Early releases keep all those of a turn in one message. */
interface Step {
  blocks: LazyBlock[];
  tools: Part[];
  hasStarted: boolean;
  finish: Pick<Part, 'tokens' | 'cost' | 'reason'> | undefined;
  time: number | undefined;
}

const RAN_COMMAND = 'The following tool was executed by the user';
const ABORTED = 'MessageAbortedError';
const STOP_REASONS = new Map<unknown, string>([
  ['stop', 'stop'],
  ['tool-calls', 'toolUse'],
  ['length', 'length'],
]);

export function isCopy({ created = Infinity }: Message, { started = 0 }: OpenCodeState): boolean {
  return created < started;
}

export function announcesCommand({ parts: [first] }: Message, { isSameText }: FormatContext): boolean {
  return first?.synthetic === true && isSameText(first.text, RAN_COMMAND);
}

/** What OpenCode adds to a prompt, such as the text of a file that it names, is marked, and so is not among the words. */
export function decodePrompt(message: Message, session: OpenCodeState, context: FormatContext): LazyEvent[] {
  const { id, created: timestamp, parts } = message;
  const blocksOf = (test: (part: Part) => unknown): LazyBlock[] =>
    parts.filter(test).flatMap((part) => blockOf(part, context) ?? []);
  const typed = context.splitPrompt(
    blocksOf(({ synthetic, ignored }) => !synthetic && !ignored),
    'person',
  );
  const { words } = typed;
  const added = [...typed.context, ...blocksOf(({ synthetic, ignored }) => synthetic || ignored)];
  const isCommand = parts.some(({ type }) => type === 'subtask');
  const origin = session.isSubagent ? 'subagent' : isCommand ? 'command' : undefined;

  const events: LazyEvent[] = [];
  if (words.length > 0 || parts.some(({ type, synthetic }) => type === 'file' && !synthetic))
    events.push({ type: 'message', id, timestamp, role: 'user', blocks: words, origin });
  if (added.length === 0) return events;
  // An `ignored` text is for the user, and is kept from the model.
  const display = parts.some(({ ignored }) => ignored);
  return [
    ...events,
    { type: 'custom_message', id: `${id}:context`, timestamp, customType: 'context', blocks: added, display },
  ];
}

/** A command that the user ran is stored as a reply's call of the shell. */
export function decodeCommand({ id, created: timestamp, parts }: Message, context: FormatContext): LazyEvent[] {
  const { command } = context.project(COMMAND, parts[0]!.state?.input);
  const blocks = resultOf(parts[0]!, context)?.blocks ?? [];
  return [{ type: 'message', id, timestamp, role: 'bashExecution', command: context.stringOf(command), blocks }];
}

const COMMAND = { command: 'text' } as const;

export function decodeReply(message: Message, session: OpenCodeState, context: FormatContext): LazyEvent[] {
  const { id, created, info } = message;
  const copiedTime = isCopy(message, session) ? created : undefined;
  const writer = { version: session.version, copiedTime, provider: info?.providerID };
  const steps = stepsOf(message, context);
  const events: LazyEvent[] = [];
  for (let at = 0; at < steps.length; at++) {
    const step = steps[at]!;
    const { finish } = step;
    const counts = finish?.tokens && countsOf(finish.tokens, finish.cost, writer);
    const reply = replyOf(message, step, at, counts && context.readUsage(counts));
    if (info?.summary && !info.error) events.push(compactionOf(reply, context), ...spendOf(reply, 'compaction'));
    else events.push(reply, ...(message.isLate ? spendOf(reply) : []));
    for (let call = 0; call < step.tools.length; call++) {
      const result = resultOf(step.tools[call]!, context);
      if (result) events.push(Object.assign(result, { id: `${reply.id as string}:${call}:result` }));
    }
  }
  if (info?.error) {
    const { name, data } = info.error;
    const ending =
      name === ABORTED
        ? { stopReason: 'aborted' }
        : { stopReason: 'error', errorMessage: context.stringOf(data?.message) || name };
    const last = events.at(-1);
    // A reply whose tools were called came whole. It stays a finished one, so that its lack of tokens is a gap.
    if (last?.type === 'message' && steps.at(-1)!.tools.length === 0) Object.assign(last, ending);
    else events.push({ ...replyOf(message, newStep(), 0, undefined), id: `${id}:end`, synthetic: true, ...ending });
  }
  return events;
}

function newStep(): Step {
  return { blocks: [], tools: [], hasStarted: false, finish: undefined, time: undefined };
}

function stepsOf({ info, parts }: Message, context: FormatContext): Step[] {
  const steps: Step[] = [];
  let step = newStep();
  for (const part of parts) {
    const block = blockOf(part, context);
    if (block) step.blocks.push(block);
    // A call's duration is measured from the time of its reply.
    if (block?.type === 'tool_use' && step.tools.push(part) === 1) step.time = part.state?.time?.start;
    else if (step.tools.length === 0) step.time = part.time?.end ?? step.time;
    if (part.type === 'step-start') step.hasStarted = true;
    if (part.type !== 'step-finish') continue;
    step.finish = part;
    steps.push(step);
    step = newStep();
  }
  // The message has the counts of its last step too.
  if (steps.length === 0 && info?.tokens && (info.tokens.input || info.tokens.output || info.tokens.cache?.read))
    step.finish = { tokens: info.tokens, cost: info.cost, reason: info.finish };
  return step.finish || step.blocks.length > 0 ? [...steps, step] : steps;
}

function replyOf({ id, created, info }: Message, step: Step, at: number, usage: Usage | undefined): LazyMessage {
  const { blocks, tools, finish } = step;
  return {
    type: 'message',
    id: at === 0 ? id : `${id}:${at}`,
    timestamp: step.time ?? info?.time?.completed ?? created,
    // A fork's copies keep this, and it tells a message's steps apart.
    messageTimestamp: created && created + at,
    role: 'assistant',
    blocks,
    provider: info?.providerID,
    model: info?.modelID || undefined,
    stopReason: tools.length > 0 ? 'toolUse' : STOP_REASONS.get(finish?.reason ?? info?.finish),
    usage,
    // OpenCode itself calls the tool that starts a command's sub-agent.
    synthetic: (at === 0 && !finish && !step.hasStarted && tools.length === blocks.length) || undefined,
  };
}

function compactionOf({ id, timestamp, blocks }: LazyMessage, { stringOf }: FormatContext): LazyEvent {
  const texts = blocks.flatMap((block) => (block.type === 'text' ? stringOf(block.text) : []));
  return { type: 'compaction', id, timestamp, summary: texts.join('\n') };
}

/** The reply's call as an event of its own. */
function spendOf({ id, timestamp, messageTimestamp, provider, model, usage }: LazyMessage, kind?: string): LazyEvent[] {
  if (!usage?.totalTokens) return [];
  const call = { timestamp, messageTimestamp, provider, model, usage, pricedCalls: 0, call: true, kind };
  return [{ type: 'usage', id: `${id as string}:usage`, side: true, ...call }];
}
