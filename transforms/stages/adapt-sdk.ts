import { EVENT_TYPES, type TranscriptEvent } from '../events.js';
import { SdkTranslator, type SdkOutput } from '../formats/claude-sdk/translator.js';
import type { DecodeOptions } from '../formats/decoder.js';
import { decodeEntry } from '../formats/openclaw/decode.js';
import { kindOf } from '../formats/openclaw/entry-fields.js';
import { asText, isObject, type JsonObject } from '../json-fields.js';
import { stageStream, type Emit, type Stage, type StageOptions, type StageStream } from '../stage.js';
import { adapterState, type AdapterState } from '../state-schemas.js';

export type AdaptOptions = Pick<DecodeOptions, 'imageData'>;

const eventTypes = new Set<unknown>(EVENT_TYPES);

/**
 * Claude Agent SDK messages in, events out. It takes the SDK's own objects, or the `unknown` events that
 * `decodeLines()` makes of their lines. Other events are passed on.
 */
export function adaptSdk(options: AdaptOptions & StageOptions = {}): StageStream {
  function create(emit: Emit<TranscriptEvent>, state: AdapterState | undefined): Stage<unknown, AdapterState> {
    const adapter = createSdkAdapter(emit, options, state);
    function write(input: unknown): void {
      if (!isObject(input) || Buffer.isBuffer(input)) {
        throw new TypeError('adaptSdk() takes SDK messages, not text. Put splitLines() and decodeLines() before it.');
      }
      if (isEvent(input)) adapter.write(input);
      else adapter.writeMessage(input);
    }
    return { ...adapter, write };
  }
  return stageStream({ name: 'adaptSdk', stateSchema: adapterState, create }, options);
}

/** The SDK has a `tool_progress` too, but no event has a `session_id`. */
export function isEvent(input: object): input is TranscriptEvent {
  return 'type' in input && eventTypes.has(input.type) && !('session_id' in input);
}

export interface SdkAdapter extends Stage<TranscriptEvent, AdapterState> {
  writeMessage: (message: JsonObject) => void;
}

export function createSdkAdapter(emit: Emit<TranscriptEvent>, options: AdaptOptions, state?: AdapterState): SdkAdapter {
  let translator = state?.sdk && new SdkTranslator(deliver, { state: state.sdk });
  let line: number | undefined;

  function deliver(output: SdkOutput): void {
    const event = output.type === 'entry' ? decode(output.entry) : output;
    if (output.parentToolUseId !== undefined) {
      event.parentToolUseId = output.parentToolUseId;
      event.side = true;
    }
    if (line !== undefined) event.line = line;
    emit(event);
  }

  function decode(entry: JsonObject): TranscriptEvent {
    const kind = kindOf(entry);
    return decodeEntry(entry, kind === 'trajectory' || kind === 'invalid' ? 'unknown' : kind, options.imageData);
  }

  function writeMessage(message: JsonObject): void {
    translator ??= new SdkTranslator(deliver);
    if (!translator.write(message)) deliver({ type: 'entry', entry: message });
  }

  function finish(): void {
    translator?.finish();
    translator = undefined;
  }

  return {
    write(event) {
      // Claude Code's own logs have the same kinds of line, but spell it `sessionId`.
      if (event.type === 'unknown' && asText(event.entry.session_id) !== undefined) {
        line = event.line;
        return writeMessage(event.entry);
      }
      if (translator && event.type === 'session') finish();
      emit(event);
    },
    writeMessage,
    finish,
    state: () => (translator ? { sdk: translator.state() } : {}),
  };
}
