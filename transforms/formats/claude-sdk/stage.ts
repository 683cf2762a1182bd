import * as z from 'zod/mini';
import { restoreState } from '../../checkpoint.js';
import { EVENT_TYPES } from '../../event-types.js';
import type { TranscriptEvent } from '../../events.js';
import { claudeSdkFormat, createSdkDecoder } from './index.js';
import { sdkState, type SdkState } from './state.js';
import type { DecodeOptions } from '../decoder.js';
import { isObject, type JsonObject } from '../../json-fields.js';
import { stageStream, type Emit, type StageCore, type StageOptions, type StageStream } from '../../stage.js';

export type AdaptOptions = Pick<DecodeOptions, 'imageData'>;

const eventTypes = new Set<unknown>(EVENT_TYPES);

/** Empty until the first SDK message. */
const adapterState = z.object({ sdk: z.optional(sdkState) });

/**
 * Claude Agent SDK messages in, events out. It takes the SDK's own objects, or the `unknown` events that
 * `decodeLines()` makes of their lines. Other events are passed on.
 */
export function adaptSdk(options: AdaptOptions & StageOptions = {}): StageStream<TranscriptEvent> {
  const state = restoreState('adaptSdk', adapterState, options.checkpoint);
  return stageStream('adaptSdk', (emit: Emit<TranscriptEvent>) => createAdapter(emit, options, state?.sdk), options);
}

/** The SDK has a `tool_progress` too, but no event has a `session_id`. */
export function isEvent(input: object): input is TranscriptEvent {
  return 'type' in input && eventTypes.has(input.type) && !('session_id' in input);
}

function createAdapter(emit: Emit<TranscriptEvent>, { imageData }: AdaptOptions, state?: SdkState): StageCore<unknown> {
  let line: number | undefined;
  const give = (event: TranscriptEvent): void => emit(line === undefined ? event : { ...event, line });
  let decoder = state && createSdkDecoder(give, imageData, state);

  function decode(message: JsonObject): void {
    (decoder ??= createSdkDecoder(give, imageData)).write(message);
  }

  function finish(): void {
    decoder?.finish();
    decoder = undefined;
  }

  return {
    write(input) {
      if (!isObject(input) || Buffer.isBuffer(input)) {
        throw new TypeError('adaptSdk() takes SDK messages, not text. Put splitLines() and decodeLines() before it.');
      }
      if (!isEvent(input)) return decode(input);
      if (input.type === 'unknown' && claudeSdkFormat.recognizes(input.entry, false)) {
        line = input.line;
        return decode(input.entry);
      }
      if (input.type === 'session') {
        line = input.line;
        finish();
      }
      emit(input);
    },
    finish,
    state: () => ({ sdk: decoder?.state() }),
  };
}
