// A run's events are made from the entries that it stores, by the stages that any reader uses. So they cannot differ
// from what a reader finds afterwards.
import type { LiveEvent, TranscriptEvent } from '../../../transforms/events.js';
import { createRecordDecoder } from '../../../transforms/formats/decoder.js';
import type { JsonObject } from '../../../transforms/json-fields.js';
import { createSessionStages } from '../../../transforms/session-stages.js';
import type { Emit } from '../../../transforms/stage.js';
import type { AgentMessage, ToolCall } from '../messages.js';
import { contextOf, danglingCalls, type ContextItem } from './context.js';
import type { TranscriptFile } from './file.js';

export class Recorder {
  readonly file: TranscriptFile;
  readonly #chain;
  readonly #decoder;
  #isReplaying = false;
  #hasBegun = false;

  constructor(file: TranscriptFile, emit: Emit<TranscriptEvent>, imageData: boolean | undefined) {
    this.file = file;
    this.#chain = createSessionStages((event) => this.#isReplaying || emit(event));
    this.#decoder = createRecordDecoder(this.#chain.write, { imageData });
  }

  /** Gives the header. Earlier turns give no events, but they do count towards the summary. */
  begin(): void {
    if (this.#hasBegun) return;
    this.#hasBegun = true;
    for (const [index, entry] of this.file.entries.entries()) {
      this.#isReplaying = index > 0;
      this.#decoder.record(entry, index + 1, '');
    }
    this.#isReplaying = false;
  }

  store(entry: JsonObject): void {
    this.#decoder.record(this.file.append(entry), this.file.entries.length, '');
  }

  emit(event: LiveEvent): void {
    this.#chain.write({ ...event, timestamp: new Date().toISOString() });
  }

  context(): ContextItem[] {
    return contextOf(this.file.tree.activeBranch());
  }

  /** A copy, for the host. */
  messages(): AgentMessage[] {
    return structuredClone(this.context().map(({ message }) => message));
  }

  danglingCalls(): ToolCall[] {
    return danglingCalls(this.file.tree.activeBranch());
  }

  /** Gives the summary. */
  close(): void {
    try {
      this.file.close();
    } finally {
      this.#chain.finish();
    }
  }
}
