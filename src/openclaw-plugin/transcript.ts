// OpenClaw's transcript, as the SDK driver's store. There is no other: each entry goes in as it happens.
import * as host from 'openclaw/plugin-sdk/agent-harness-runtime';
import { SessionManager as Sessions } from 'openclaw/plugin-sdk/agent-sessions';
import { publishSessionTranscriptUpdateByIdentity } from 'openclaw/plugin-sdk/session-transcript-runtime';
import { isDeepStrictEqual } from 'node:util';
import { asObject, type JsonObject } from '../../transforms/json-fields.js';
import { contentText } from '../../transforms/rules/content.js';
import { guard, type Warn } from '../runtime/guard.js';
import type { AgentMessage } from '../runtime/messages.js';
import { contextOf, type ContextItem } from '../runtime/transcript/context.js';
import type { AttemptParams, SessionManager, UserTurnRecorder } from './attempt-params.js';

export class Transcript {
  /** Whether a hook or OpenClaw's redaction has stored something other than what the SDK has in its own log. */
  isRedacted = false;
  readonly #params: AttemptParams;
  readonly #manager: SessionManager;
  readonly #warn: Warn;
  /** The entry of this turn's prompt, which OpenClaw stores before it calls a harness. */
  #promptId: string | undefined;

  static async open(params: AttemptParams, warn: Warn): Promise<Transcript> {
    const manager = params.sessionManager ?? (await Sessions.openAsync(targetOf(params), params.workspaceDir));
    return new Transcript(params, manager, warn);
  }

  private constructor(params: AttemptParams, manager: SessionManager, warn: Warn) {
    this.#params = params;
    this.#manager = manager;
    this.#warn = warn;
    this.#promptId = params.userTurnTranscriptRecorder?.getAdmissionReceipt()?.entryId;
  }

  /** Without OpenClaw's copies of what it has delivered, which would repeat replies and keep the SDK from resuming. */
  context(): ContextItem[] {
    const isCopy = (message: AgentMessage) => message.role === 'assistant' && message.model === 'delivery-mirror';
    return contextOf(this.#manager.getBranch()).filter(({ message }) => !isCopy(message));
  }

  /** A copy, for hooks. */
  messages(): AgentMessage[] {
    return structuredClone(this.context().map(({ message }) => message));
  }

  /** The conversation before the prompt. In a second attempt, that includes what the first one did. */
  history(): ContextItem[] {
    const context = this.context();
    // OpenClaw's own prompt, such as a request to revise an answer, follows the user's and does not replace it.
    const isRepeated = this.#promptId !== undefined && this.#params.skipPreparedUserTurnMessage !== true;
    return isRepeated && context.at(-1)?.id === this.#promptId ? context.slice(0, -1) : context;
  }

  /** Stores the prompt, unless OpenClaw has or does not want it stored. */
  storePrompt(): void {
    const { prompt, transcriptPrompt = prompt, suppressNextUserMessagePersistence: isSuppressed } = this.#params;
    if (this.#promptId === undefined && isSuppressed !== true) {
      const content = [{ type: 'text', text: transcriptPrompt }];
      this.#promptId = this.storeMessage({ role: 'user', content, timestamp: Date.now() })?.id;
    }
    const stored = this.context().find(({ id }) => id === this.#promptId)?.message;
    this.isRedacted ||= stored !== undefined && !transcriptPrompt.endsWith(contentText(stored.content));
  }

  /** A prompt that a gate has blocked must not reach the model as the next turn's history. */
  replacePrompt(text: string, blockedBy: string): void {
    const timestamp = Date.now();
    this.#manager.removeTrailingEntries(({ id }) => id === this.#promptId);
    const __openclaw = { beforeAgentRunBlocked: { blockedBy, blockedAt: timestamp } };
    this.storeMessage({ role: 'user', content: [{ type: 'text', text }], timestamp, __openclaw });
  }

  /** Returns undefined if a hook kept the message out. */
  storeMessage(given: JsonObject, recorder?: UserTurnRecorder): { id: string } | undefined {
    const { agentId, sessionKey, runId, config, trigger, inputProvenance } = this.#params;
    const hooked = host.runAgentHarnessBeforeMessageWriteHook({
      message: structuredClone(given),
      agentId,
      sessionKey,
      prepareAssistantTranscriptMessage: this.#params.prepareAssistantTranscriptMessage,
    });
    if (!hooked) {
      this.isRedacted = true;
      recorder?.markBlocked();
      return undefined;
    }
    const message = host.projectAgentHarnessTranscriptMessageForDisplay({
      message: given.role === 'user' ? hooked : { ...hooked, __openclaw: { ...asObject(hooked.__openclaw), runId } },
      hidden: trigger === 'memory',
      inputProvenance,
    });
    const append = () => this.#manager.appendMessageWithTranscriptAnchor(message, { config });
    const { entryId, message: stored, anchor, appended } = recorder?.withPendingInput?.(append) ?? append();
    recorder?.markRuntimePersisted(stored, anchor, { appended });
    this.isRedacted ||= !isDeepStrictEqual(wordsOf(stored), wordsOf(given));
    this.#publish({ message: stored, messageId: entryId, runId });
    return { id: entryId };
  }

  /** The reply stays stored, since it was paid for, but leaves the conversation. */
  withdrawLastReply(): void {
    const reply = this.#manager.getBranch().findLast(({ message }) => asObject(message)?.role === 'assistant');
    if (reply) this.#manager.appendLeafControl({ targetId: reply.parentId, appendParentId: reply.parentId });
  }

  storeCompaction({ summary, firstKeptEntryId, tokensBefore = 0 }: JsonObject): void {
    this.#manager.appendCompaction(summary, firstKeptEntryId, tokensBefore);
  }

  storeCustom({ customType, data }: JsonObject): void {
    this.#manager.appendCustomEntry(customType, data);
  }

  /** For the web chat and the memory index, which follow the transcript. */
  #publish(update: JsonObject): void {
    if (this.#params.sessionManager) return;
    void guard(this.#warn, 'Announcing a transcript entry', () =>
      publishSessionTranscriptUpdateByIdentity({ ...targetOf(this.#params), update }),
    );
  }
}

function targetOf({ agentId, sessionId, sessionKey, sessionTarget }: AttemptParams): object {
  return { agentId, sessionId, sessionKey, ...sessionTarget };
}

/** What a redaction would change, without the marks that OpenClaw adds to a block. */
function wordsOf({ content }: JsonObject): unknown {
  if (!Array.isArray(content)) return content;
  return content.map((block: JsonObject) => block.text ?? block.thinking ?? block.arguments ?? block.data);
}
