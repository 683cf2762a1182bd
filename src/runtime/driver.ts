// The interface of a runtime: it talks to the model and passes on the output. Everything else is shared code around it.
import type { LiveEvent } from '../../transforms/events.js';
import type { JsonObject } from '../../transforms/json-fields.js';
import type { Warn } from './guard.js';
import type { UserMessage } from './messages.js';
import type { Settings } from './settings.js';
import type { ToolRunner } from './tools/runner.js';
import type { ContextItem } from './transcript/context.js';

export interface Turn {
  settings: Settings;
  /** Where the runtime may keep the record that lets the next turn resume this one. */
  resumeFile: string;
  /** The conversation before the prompt. */
  history: ContextItem[];
  prompt: UserMessage;
  tools: ToolRunner;
  signal: AbortSignal;
  /** The conversation as the transcript now has it. */
  context(): ContextItem[];
  /** Appends an entry to the transcript, and gives its event. */
  store(entry: JsonObject): void;
  emit(event: LiveEvent): void;
  /** Told of each request to the model, where the runtime says when it makes one. */
  onRequest?(): void;
  warn: Warn;
}

export interface Driver {
  /** Starts once the prompt is stored. Rejects with the cause of a failure, and resolves after an abort. */
  run(): Promise<void>;
  /** Whether a message given to `steer` would still be read. */
  readonly isOpen: boolean;
  /** The driver stores the message when the model takes it up. */
  steer(message: UserMessage): void;
}

export interface Runtime {
  /** Throws if it cannot run with these settings. */
  check(settings: Settings): void;
  drive(turn: Turn): Driver;
}
