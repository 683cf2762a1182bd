// Totals a run's events: its usage, its tool calls and how it ended.
import type { EventOf, MessageEvent, TranscriptEvent } from '../../../transforms/events.js';
import { asObject, asText, defined } from '../../../transforms/json-fields.js';
import type { ModelName } from '../../../transforms/rules/session-facts.js';
import { addSpend, emptyTotals, roundCost } from '../../../transforms/rules/usage.js';
import { isUnfinished } from '../messages.js';
import { normalizeToolName } from '../tools/tool.js';
import { Messaging } from './messaging.js';
import type { ReplyPayload } from './reply-text.js';

export interface RunUsage {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  total: number;
}

export interface ToolMeta {
  toolName: string;
  /** What the call was about, in a few words. */
  meta?: string;
}

export type Ending = Pick<EventOf<'run_progress'>, 'error' | 'aborted'>;

/** The arguments that say what a call does, and those that say what it does it to. */
const VERBS = ['action'];
const OBJECTS = ['command', 'path', 'file_path', 'url', 'query', 'pattern', 'to', 'target'];
const MAX_META_LENGTH = 160;

export class Telemetry {
  readonly messaging = new Messaging();
  readonly assistantTexts: string[] = [];
  readonly toolMetas: ToolMeta[] = [];
  answeredBy: ModelName = {};
  stopReason: string | undefined;
  ending: Ending = {};
  compactionCount = 0;
  compactionError: string | undefined;
  isCompacting = false;
  readonly #totals = emptyTotals();
  readonly #replies: ReplyPayload[] = [];

  /** A tool can also send a text after the model has written it. */
  get payloads(): ReplyPayload[] {
    return this.#replies.flatMap((reply) => this.messaging.unsent(reply) ?? []);
  }

  get usage(): RunUsage {
    const { input, output, cacheRead, cacheWrite, totalTokens } = this.#totals;
    return { input, output, cacheRead, cacheWrite, total: totalTokens };
  }

  get costUsd(): number {
    return roundCost(this.#totals).cost;
  }

  add(event: TranscriptEvent): void {
    if (event.type === 'message' && event.role === 'assistant') this.#addReply(event);
    else if (event.type === 'usage') addSpend(this.#totals, event.usage);
    else if (event.type === 'compaction') this.compactionCount++;
    else if (event.type === 'tool_progress') this.#addToolProgress(event);
    else if (event.type === 'run_progress') this.#addRunProgress(event);
  }

  addPayload(reply: ReplyPayload): void {
    this.#replies.push(reply);
    if (this.messaging.unsent(reply)?.text) this.assistantTexts.push(reply.text);
  }

  #addReply(reply: MessageEvent): void {
    if (reply.usage) addSpend(this.#totals, reply.usage);
    if (reply.parentToolUseId !== undefined) return;
    this.stopReason = reply.stopReason;
    if (reply.blocks.length > 0 || !isUnfinished(reply))
      this.answeredBy = { provider: reply.provider, model: reply.model };
  }

  #addToolProgress({ phase, toolUseId, toolName, input, isError = false, details }: EventOf<'tool_progress'>): void {
    if (phase === 'end') this.messaging.settle(toolUseId, isError, details);
    if (phase !== 'start') return;
    this.messaging.hold(toolUseId, normalizeToolName(toolName), input);
    this.toolMetas.push(toolMetaOf(toolName, input));
  }

  #addRunProgress({ phase, error, aborted }: EventOf<'run_progress'>): void {
    if (phase === 'retry') return;
    this.isCompacting = phase === 'compaction_start';
    if (phase === 'end') this.ending = { error, aborted };
    else this.compactionError = error;
  }
}

export function toolMetaOf(name: string, input: unknown): ToolMeta {
  const first = (keys: string[]) => keys.map((key) => asText(asObject(input)?.[key])).find(Boolean) ?? [];
  const words = [first(VERBS), first(OBJECTS)].flat().join(' ').replace(/\s+/g, ' ').trim();
  const meta = words.length > MAX_META_LENGTH ? `${words.slice(0, MAX_META_LENGTH - 1)}…` : words;
  return defined({ toolName: normalizeToolName(name), meta: asText(meta) });
}
