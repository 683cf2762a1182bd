// From Copilot CLI's records to events. A record's `parentId` is only the record before it, so none is given.
import type { FormatContext, FormatCore, LazyEvent, LazyMessage } from '../../index.js';
import { imageBlocks, messageOf, noticeOf, resultOf, textBlocks, toolUseOf } from './content.js';
import { LEGACY_SESSION, MODEL_METRICS, RARE, USAGE_ROWS, type Data, type Line, type Rare } from './fields.js';
import { originIn } from './forks.js';
import { Ledger } from './ledger.js';
import { legacyEvents } from './legacy.js';
import { limitsIn } from './quotas.js';
import { PASSED_OVER } from './record-types.js';
import { ownTimeOf } from './requests.js';
import { eraOf } from './shutdown.js';
import { asCount, noSpend, spendOf, usageOf } from './spend.js';
import { emptyState, newAgent, type Agent, type CopilotState, type Spend } from './state.js';

/** More than are ever at work together. They bound the state of a log in which none ends. */
const MAX_SUBAGENTS = 64;
const MAX_REQUESTED = 256;

/** The `source` of a user message that the program put into a turn. */
const INJECTED = /^(?:system|skill|instruction|jit-|thinking-)/;
const COMMAND = { command: 'text' } as const;

export class CopilotDecoder implements FormatCore<CopilotState, Line> {
  readonly #emit: (event: LazyEvent) => void;
  readonly #context: FormatContext;
  #state: CopilotState;
  #ledger: Ledger;
  /** The one that is being decoded. */
  #line!: Line;

  constructor(emit: (event: LazyEvent) => void, state: CopilotState | undefined, context: FormatContext) {
    this.#emit = emit;
    this.#context = context;
    this.#state = state ?? emptyState();
    this.#ledger = new Ledger(emit, this.#state);
  }

  write(line: Line): void {
    this.#line = line;
    const { type, data, timestamp } = line;
    if (!data) return this.#addDocument();
    if (type === 'session.start') this.#addHeader(this.#context.project(RARE, data.self));
    if (line.usageRows !== undefined) this.#addRows();
    if (type === 'session.start' || line.ephemeral) return;
    // A fork's header has the time of the fork, and what it copied is older.
    const isCopied = timestamp !== undefined && timestamp < (this.#state.started ?? 0);
    if (isCopied) this.#state.isInCopy = true;
    else if (this.#state.isInCopy && type !== 'session.info') this.#endCopy(undefined);
    if (data.quotaSnapshots !== undefined && !isCopied)
      for (const limit of limitsIn(data.quotaSnapshots, timestamp, this.#context)) this.#emit(limit);
    if (!PASSED_OVER.has(type)) this.#addRecord(type, data, this.#agentOf(data));
  }

  release(isAbandoned: boolean): void {
    if (isAbandoned) this.finish();
  }

  finish(): void {
    this.#ledger.flushRequests();
    if (!this.#state.isInCopy) this.#ledger.giveUnmetered();
  }

  state(): CopilotState {
    return this.#state;
  }

  #addRecord(type: string | undefined, data: Data, agent: Agent): void {
    const { timestamp: time = 0 } = this.#line;
    switch (type) {
      case 'assistant.message':
        return this.#addReply(data, agent);
      case 'assistant.reasoning':
        // After its reply, it only repeats what that has.
        return void (agent.thinking = agent.isReplying ? undefined : data.content);
      case 'assistant.turn_start':
        return void (agent.isReplying = undefined);
      case 'session.usage_record': {
        if (!data.usage) return this.#passOn();
        agent.isReplying = undefined;
        const record = { spend: spendOf(data.usage), time, parent: agent.parent, responseId: data.usage.apiCallId };
        return this.#ledger.requests.addRecord(record);
      }
      case 'tool.execution_start':
        return this.#addStart(data, agent);
      case 'tool.execution_complete':
        return this.#addResult(data, agent);
      case 'user.message':
        return this.#addPrompt(data, agent);
      default:
        return this.#addRare(type, data, this.#context.project(RARE, data.self), agent);
    }
  }

  #addRare(type: string | undefined, data: Data, rare: Rare, agent: Agent): void {
    const { stringOf, project } = this.#context;
    const { id, timestamp } = this.#line;
    switch (type) {
      case 'session.resume':
        this.#ledger.addResume(timestamp, Boolean(rare.alreadyInUse || rare.sessionWasActive));
        if (rare.context) this.#noteBranch(rare.context.branch, agent);
        return void (agent.model = rare.selectedModel || agent.model);
      case 'session.context_changed':
        return this.#noteBranch(rare.branch, agent);
      case 'session.shutdown': {
        // A sub-agent's requests are in the session's totals.
        if (agent.parent !== undefined) return;
        return this.#ledger.addShutdown(this.#totalsIn(rare), eraOf(rare), stringOf(id)!, timestamp);
      }
      case 'session.info': {
        const origin = rare.infoType === 'fork' ? originIn(stringOf(rare.message) ?? '') : undefined;
        return origin === undefined ? undefined : this.#endCopy(origin);
      }
      case 'session.model_change':
        if (!rare.newModel || rare.newModel === agent.model) return;
        agent.model = rare.newModel;
        return agent.parent === undefined ? this.#put({ type: 'model_change', model: agent.model }, agent) : undefined;
      case 'session.compaction_complete':
        return this.#addCompaction(data, rare, agent);
      case 'session.error':
        return this.#put(noticeOf('error', [], stringOf(rare.message)), agent);
      case 'abort':
        return this.#put(noticeOf('aborted', []), agent);
      case 'session.task_complete':
        // On autopilot, a turn ends with a tool call and no last reply.
        return data.success === false ? undefined : this.#put(noticeOf('stop', textBlocks(rare.summary)), agent);
      case 'system.notification':
        return this.#addContext('notification', data, agent);
      case 'tool.user_requested': {
        const line = stringOf(project(COMMAND, data.arguments).command) ?? data.toolName ?? '';
        return void (this.#state.command = { id: stringOf(data.toolCallId) ?? '', line });
      }
      case 'session.import_legacy':
        for (const event of legacyEvents(project(LEGACY_SESSION, rare.legacySession), this.#context)) this.#emit(event);
        return;
      case 'session.truncation':
      case 'session.context_cleared':
      case 'session.handoff':
      case 'session.mode_changed':
        return this.#put({ type: 'custom', customType: type, data: data.self }, agent);
      case 'subagent.started':
        // `#agentOf` has noted it.
        return;
      default:
        return this.#passOn();
    }
  }

  #addHeader(header: Partial<Rare>): void {
    const { stringOf } = this.#context;
    this.finish();
    const state = (this.#state = emptyState());
    this.#ledger = new Ledger(this.#emit, state);
    state.started = header.startTime ?? this.#line.timestamp;
    state.main.model = header.selectedModel || undefined;
    state.gitBranch = header.context?.branch;
    this.#emit({
      type: 'session',
      sessionId: stringOf(header.sessionId),
      timestamp: state.started,
      cwd: stringOf(header.context?.cwd),
      gitBranch: state.gitBranch,
      model: state.main.model,
      writerVersion: header.copilotVersion,
    });
  }

  /** Neither what a fork copied nor where a sub-agent works says anything of the session's branch. */
  #noteBranch(branch: string | undefined, agent: Agent): void {
    const state = this.#state;
    if (state.isInCopy || agent.parent !== undefined || branch === state.gitBranch) return;
    state.gitBranch = branch;
    this.#put({ type: 'custom', customType: 'git-branch', gitBranch: branch ?? '' }, agent);
  }

  #addDocument(): void {
    const session = this.#context.project(LEGACY_SESSION, this.#line.self);
    this.#addHeader(session);
    for (const event of legacyEvents(session, this.#context)) this.#emit(event);
  }

  #addRows(): void {
    const { project, stringOf } = this.#context;
    for (const row of project(USAGE_ROWS, this.#line.usageRows).rows ?? []) {
      this.#ledger.addRow({
        spend: spendOf(row),
        time: row.time ?? 0,
        parent: stringOf(row.parentToolCallId),
        isRow: true,
        isCompaction: row.initiator === 'compaction',
        isCopied: row.isCopied,
      });
    }
  }

  #endCopy(origin: string | undefined): void {
    const calls = this.#ledger.endCopy(this.#line.timestamp);
    this.#state.isInCopy = undefined;
    if (origin === undefined && calls === 0) return;
    const [id, timestamp] = [`${this.#context.stringOf(this.#line.id)}:copy`, this.#line.timestamp];
    const data = { from: origin ?? null, calls };
    this.#emit({
      type: 'custom',
      id,
      timestamp,
      copiedFrom: origin,
      customType: calls ? 'skipped-copy' : 'fork',
      data,
    });
  }

  #addPrompt(data: Data, agent: Agent): void {
    const source = this.#context.stringOf(data.source) ?? '';
    agent.isReplying = agent.thinking = undefined;
    if (INJECTED.test(source)) return this.#addContext(source, data, agent);
    if (agent.parent === undefined) this.#ledger.flushRequests(this.#line.timestamp ?? 0);
    const { words, context } = this.#context.splitPrompt(textBlocks(data.content), 'person');
    if (context.length > 0) {
      const [id, timestamp] = [`${this.#context.stringOf(this.#line.id)}:context`, this.#line.timestamp];
      const note = { customType: 'context', blocks: context, display: false, parentToolUseId: agent.parent };
      this.#emit({ type: 'custom_message', id, timestamp, ...note });
    }
    const prompt = messageOf('user', words);
    if (data.attachments) prompt.blocks.push(...imageBlocks(data.attachments, this.#context));
    if (data.isAutopilotContinuation || source.startsWith('autopilot')) prompt.origin = 'system';
    else if (source.startsWith('schedule')) prompt.origin = 'cron';
    this.#put(prompt, agent);
  }

  #addContext(customType: string, { content }: Data, agent: Agent): void {
    this.#put({ type: 'custom_message', customType, blocks: textBlocks(content), display: false }, agent);
  }

  #addReply(data: Data, agent: Agent): void {
    const { requested } = this.#state;
    const { toolRequests = [] } = data;
    const reply = messageOf('assistant', textBlocks(data.content));
    const thinking = data.reasoningText || agent.thinking;
    if (thinking) reply.blocks.unshift({ type: 'thinking', thinking });
    for (const { toolCallId, name, arguments: input } of toolRequests) {
      reply.blocks.push(toolUseOf(toolCallId, name, input, this.#context));
      if (toolCallId !== undefined && requested.push(this.#context.hashOf(toolCallId)) > MAX_REQUESTED)
        requested.shift();
    }
    reply.stopReason = toolRequests.length > 0 ? 'toolUse' : 'stop';
    reply.responseId = data.apiCallId;
    reply.model = agent.model = data.model || agent.model;
    this.#meter(reply, data, agent);
    agent.isReplying = true;
    agent.responseId = data.apiCallId;
    agent.thinking = undefined;
    this.#put(reply, agent);
  }

  #meter(reply: LazyMessage, data: Data, agent: Agent): void {
    const { timestamp } = this.#line;
    const output = data.outputTokens === undefined ? undefined : asCount(data.outputTokens);
    // One response can be stored as several messages.
    if (
      data.chunkIndex ||
      (agent.isReplying && this.#context.isSameText(agent.responseId ?? '', data.apiCallId ?? ''))
    ) {
      reply.continues = true;
      const first = output ? this.#ledger.lastUnmetered(agent.parent) : undefined;
      if (first && !first.isGiven) first.output ??= output;
      return;
    }
    const request = this.#ledger.meter(agent.parent, timestamp);
    if (request) {
      reply.model = agent.model = request.spend.model ?? agent.model;
      reply.usage = usageOf(request.spend);
      reply.messageTimestamp = ownTimeOf(request);
    } else if ((output ?? data.model ?? data.apiCallId) !== undefined) {
      // A release whose replies have none of those wrote no totals either.
      reply.continues = true;
      this.#ledger.addUnmetered(agent.parent, timestamp, agent.model, output);
    } else if (this.#ledger.lastUnmetered(agent.parent)) {
      // Only the first message of a response has its output.
      reply.continues = true;
    }
  }

  /** Some calls, such as the sub-agents' of early releases, are in no reply. */
  #addStart({ toolCallId, toolName, arguments: input }: Data, agent: Agent): void {
    const { requested, command } = this.#state;
    const { isSameText, hashOf } = this.#context;
    const at = requested.indexOf(hashOf(toolCallId ?? ''));
    if (at >= 0) return void requested.splice(at, 1);
    if (command && isSameText(command.id, toolCallId)) return;
    const call = messageOf('assistant', [toolUseOf(toolCallId, toolName, input, this.#context)]);
    this.#put(Object.assign(call, { stopReason: 'toolUse', synthetic: true }), agent);
  }

  #addResult(data: Data, agent: Agent): void {
    const { command } = this.#state;
    const result = resultOf(data, this.#context);
    if (command && this.#context.isSameText(command.id, data.toolCallId)) {
      this.#state.command = undefined;
      const { exitCode } = (result.details ?? {}) as { exitCode?: number };
      return this.#put({ ...messageOf('bashExecution', result.blocks), command: command.line, exitCode }, agent);
    }
    // In early releases, only a result names the model.
    if (data.model && data.model !== agent.model) {
      agent.model = data.model;
      const reply = this.#ledger.lastUnmetered(agent.parent);
      if (reply) reply.model ??= data.model;
    }
    agent.isReplying = undefined;
    this.#put(result, agent);
  }

  #addCompaction({ success }: Data, rare: Rare, agent: Agent): void {
    const { summaryContent: summary, preCompactionTokens: tokensBefore, postCompactionTokens: tokensAfter } = rare;
    if (success !== false) this.#put({ type: 'compaction', summary, tokensBefore, tokensAfter }, agent);
    if (!rare.compactionTokensUsed) return;
    const spend = spendOf(rare.compactionTokensUsed);
    spend.model ??= agent.model;
    const request = { spend, time: this.#line.timestamp ?? 0, parent: agent.parent };
    this.#ledger.addCompaction(request, `${this.#context.stringOf(this.#line.id)}:usage`);
  }

  #totalsIn({ modelMetrics }: Rare): Spend[] {
    const { parse, project } = this.#context;
    const byModel = parse(modelMetrics);
    return Object.entries(typeof byModel === 'object' ? { ...byModel } : {}).map(([model, stored]) => {
      const { requests, usage, totalNanoAiu } = project(MODEL_METRICS, stored);
      const tokens = usage ? spendOf(usage) : noSpend();
      return {
        ...tokens,
        model: model || undefined,
        requests: asCount(requests?.count),
        nanoCredits: asCount(totalNanoAiu),
      };
    });
  }

  /** By release and by type, a sub-agent's record has its id, the call that started it, or both. */
  #agentOf(data: Data): Agent {
    const { main, subagents } = this.#state;
    const { type, agentId } = this.#line;
    const call =
      type === 'subagent.started' ? data.toolCallId : (data.parentToolCallId ?? data.usage?.parentToolCallId);
    if (agentId === undefined && !call) return main;
    const [id, parent] = [this.#context.stringOf(agentId), this.#context.stringOf(call)];
    const known = subagents.findLast((agent) => (parent ? agent.parent === parent : agent.id === id));
    if (known) return known;
    if (subagents.push(newAgent(parent || id, id)) > MAX_SUBAGENTS) subagents.shift();
    return subagents.at(-1)!;
  }

  #passOn(): void {
    const { type, self } = this.#line;
    this.#put({ type: 'unknown', kind: type, entry: self as Record<string, unknown> }, this.#state.main);
  }

  #put(event: LazyEvent, { parent }: Agent): void {
    event.id = this.#line.id;
    event.timestamp = this.#line.timestamp;
    event.parentToolUseId = parent;
    this.#emit(event);
  }
}
