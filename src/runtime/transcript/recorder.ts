// A run's events are made from the entries that it stores, by the one reader. So they cannot differ
// from what a full read finds afterwards.
import type { LiveEvent, TranscriptEvent } from '../../../transforms/events.js';
import type { JsonObject } from '../../../transforms/json-fields.js';
import { createReader, type Reader } from '../../../transforms/reader.js';
import type { Emit } from '../../../transforms/stage.js';
import type { AgentMessage, ToolCall } from '../messages.js';
import { contextOf, danglingCalls, type ContextItem } from './context.js';
import type { TranscriptFile } from './file.js';

export class Recorder {
  readonly file: TranscriptFile;
  readonly #reader: Reader;
  #isReplaying = false;
  #hasBegun = false;

  constructor(file: TranscriptFile, emit: Emit<TranscriptEvent>, imageData: boolean | undefined) {
    this.file = file;
    this.#reader = createReader((event) => this.#isReplaying || emit(event), { imageData });
  }

  /** Gives the header. Earlier turns give no events, but they do count towards the summary. */
  begin(): void {
    if (this.#hasBegun) return;
    this.#hasBegun = true;
    for (const [index, entry] of this.file.entries.entries()) {
      this.#isReplaying = index > 0;
      this.#reader.decoder.record(entry, index + 1);
    }
    this.#isReplaying = false;
  }

  store(entry: JsonObject): void {
    this.#reader.decoder.record(this.file.append(entry), this.file.entries.length);
  }

  emit(event: LiveEvent): void {
    this.#reader.writeEvent({ ...event, timestamp: new Date().toISOString() });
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
      this.#reader.finish();
    }
  }
}
