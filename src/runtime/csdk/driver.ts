// A turn on the Claude SDK: resumed where that is safe, and otherwise started afresh from the transcript.
import { SDK_PROVIDER } from '../../../transforms/formats/claude-sdk/pi-entries.js';
import type { Driver, Runtime, Turn } from '../driver.js';
import { guard } from '../guard.js';
import type { UserMessage } from '../messages.js';
import { writeHistory } from './history.js';
import { Inbox } from './inbox.js';
import { checkSdkOptions } from './options.js';
import { SdkQuery } from './query.js';
import { readResumePoint, writeResumePoint } from './resume-record.js';
import { ToolNames } from './tool-names.js';

export const runtime: Runtime = {
  check(settings) {
    checkSdkOptions(settings);
    if (settings.provider === SDK_PROVIDER) return;
    throw new TypeError(`The Claude SDK cannot use the provider "${settings.provider}". Run it with runtime: 'pi'.`);
  },
  drive: (turn) => new SdkDriver(turn),
};

class SdkDriver implements Driver {
  readonly #turn: Turn;
  readonly #inbox: Inbox;
  readonly #names: ToolNames;

  constructor(turn: Turn) {
    this.#turn = turn;
    this.#inbox = new Inbox(turn.prompt);
    this.#names = new ToolNames(turn.tools.tools.map(({ name }) => name));
  }

  get isOpen(): boolean {
    return this.#inbox.isOpen;
  }

  steer(message: UserMessage): void {
    this.#inbox.push(message);
  }

  async run(): Promise<void> {
    const { resumeFile, tools, signal, warn } = this.#turn;
    let query: SdkQuery;
    try {
      query = (await this.#resume()) ?? (await this.#startAfresh());
    } finally {
      this.#inbox.close();
    }
    const { sessionId: sdkSessionId, lastReplyId: sdkReplyId } = query;
    if (sdkSessionId === undefined || sdkReplyId === undefined) return;
    // In these cases, as after a failure, the SDK's copy of the conversation is not the transcript's.
    if (signal.aborted || tools.hasRewrittenResult) return;
    guard(warn, 'Writing the resume record', () =>
      writeResumePoint(resumeFile, this.#turn.context(), { sdkSessionId, sdkReplyId }),
    );
  }

  /** Resolves to undefined if there is nothing to resume, or the SDK no longer has it. */
  async #resume(): Promise<SdkQuery | undefined> {
    const point = readResumePoint(this.#turn.resumeFile, this.#turn.history);
    if (!point) return undefined;
    const query = new SdkQuery(this.#turn, this.#inbox, this.#names);
    try {
      await query.run({ resume: point.sdkSessionId, resumeSessionAt: point.sdkReplyId });
    } catch (error) {
      if (query.sessionId !== undefined || this.#turn.signal.aborted) throw error;
    }
    return query.sessionId === undefined ? undefined : query;
  }

  async #startAfresh(): Promise<SdkQuery> {
    const { history, settings } = this.#turn;
    const file = history.length === 0 ? undefined : writeHistory(history, this.#names, settings.model);
    const query = new SdkQuery(this.#turn, this.#inbox, this.#names);
    try {
      // A fork is saved where the SDK keeps its sessions, so the next turn can resume it.
      await query.run(file ? { resume: file.path, forkSession: true } : {});
    } finally {
      file?.remove();
    }
    return query;
  }
}
