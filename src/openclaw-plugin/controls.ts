// The handle by which OpenClaw steers and stops a running attempt.
import * as host from 'openclaw/plugin-sdk/agent-harness-runtime';
import type { JsonObject } from '../../transforms/json-fields.js';
import { userMessage, type ImageContent, type UserMessage } from '../runtime/messages.js';
import type { AttemptParams, UserTurnRecorder } from './attempt-params.js';

export interface Controlled {
  readonly canSteer: boolean;
  readonly isCompacting: boolean;
  readonly isAborted: boolean;
  steer(message: UserMessage): void;
  abort(): void;
}

interface QueueOptions {
  images?: ImageContent[];
  waitForTranscriptCommit?: boolean;
  userTurnTranscriptRecorder?: UserTurnRecorder;
  onQueueAccepted?(accepted: boolean): void;
}

/** A message that the model has not taken up yet. */
interface Queued {
  /** As the transcript is to have it, with its sender and without the channel's context. */
  stored: JsonObject;
  recorder: UserTurnRecorder | undefined;
  settle(error?: Error): void;
}

export class Controls {
  readonly #params: AttemptParams;
  readonly #run: Controlled;
  readonly #queued = new Map<unknown, Queued>();
  readonly #handle: object;

  constructor(params: AttemptParams, run: Controlled) {
    const { runId, agentId, sessionId, sessionKey, sessionFile } = (this.#params = params);
    this.#run = run;
    const queueMessage = this.#queue.bind(this);
    this.#handle = {
      kind: 'embedded',
      runId,
      toolAuthorityFingerprint: params.toolAuthorityFingerprint,
      sourceReplyDeliveryMode: params.sourceReplyDeliveryMode,
      taskSuggestionDeliveryMode: params.taskSuggestionDeliveryMode,
      terminalReplyExpectation: params.terminalReplyExpectation,
      supportsTranscriptCommitWait: true,
      supportsQueueMessageImages: true,
      queueMessage,
      messageInjectionV2: { version: 2, isAvailable: () => run.canSteer, queueMessage },
      isStreaming: () => run.canSteer,
      isCompacting: () => run.isCompacting,
      isAborted: () => run.isAborted,
      abort: () => run.abort(),
      cancel: () => run.abort(),
    };
    host.setActiveEmbeddedRun(sessionId, this.#handle, sessionKey, sessionFile, agentId);
    params.replyOperation?.attachBackend(this.#handle);
  }

  /** The model has taken up a message that was queued. */
  deliver(message: JsonObject, store: (stored: JsonObject, recorder?: UserTurnRecorder) => void): void {
    const queued = this.#queued.get(message);
    store(queued?.stored ?? message, queued?.recorder);
    this.#queued.delete(message);
    queued?.settle();
  }

  /** OpenClaw gives a message that was refused a turn of its own. */
  close(): void {
    const { sessionId, sessionKey, sessionFile, replyOperation } = this.#params;
    for (const queued of this.#queued.values()) queued.settle(new Error('The run ended before it read the message.'));
    replyOperation?.detachBackend(this.#handle);
    host.clearActiveEmbeddedRun(sessionId, this.#handle, sessionKey, sessionFile);
  }

  async #queue(text: string, options: QueueOptions = {}, assertCurrent?: () => void): Promise<void> {
    const recorder = options.userTurnTranscriptRecorder;
    const message = userMessage(text, options.images);
    const stored = (await recorder?.resolveMessage()) ?? message;
    assertCurrent?.();
    const { canSteer } = this.#run;
    options.onQueueAccepted?.(canSteer);
    if (!canSteer) throw new Error('The run cannot take a message now.');
    return new Promise((resolve, reject) => {
      this.#queued.set(message, { stored, recorder, settle: (error) => (error ? reject(error) : resolve()) });
      this.#run.steer(message);
      if (!options.waitForTranscriptCommit) resolve();
    });
  }
}
