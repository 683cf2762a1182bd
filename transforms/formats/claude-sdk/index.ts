// The messages of a Claude Agent SDK run, live or saved as lines.
import type { TranscriptEvent } from '../../events.js';
import { asText, type JsonObject } from '../../json-fields.js';
import type { Emit, Stage } from '../../stage.js';
import type { Format, FormatCore } from '../format.js';
import { decodeRecord } from '../openclaw/decode.js';
import { kindOf, readEntry } from '../openclaw/entry-fields.js';
import { limitsIn } from './limits.js';
import { sdkState, type SdkState } from './state.js';
import { SdkTranslator, type SdkOutput } from './translator.js';

export const claudeSdkFormat: Format<SdkState> = {
  name: 'claude-sdk',
  // Claude Code's own logs have the same kinds of line, but spell it `sessionId`.
  recognizes: (record) =>
    asText(record.type) !== undefined &&
    asText(record.session_id) !== undefined &&
    record.sessionId === undefined &&
    kindOf(readEntry(record)) === 'unknown',
  stateSchema: sdkState,
  storesPlainText: true,
  hasOwnStage: true,
  create: (emit, state, { imageData }) => createSdkDecoder(emit, imageData, state),
};

export function createSdkDecoder(
  emit: Emit<TranscriptEvent>,
  imageData: boolean | undefined,
  state?: SdkState,
): Stage<JsonObject, SdkState> & FormatCore<SdkState> {
  const translator = new SdkTranslator(deliver, { state });

  function deliver(output: SdkOutput): void {
    const event = output.type === 'entry' ? decodeRecord(output.entry, imageData) : output;
    if (output.parentToolUseId !== undefined) {
      event.parentToolUseId = output.parentToolUseId;
      event.side = true;
    }
    emit(event);
  }

  return {
    write(message) {
      if (translator.write(message)) return;
      const limits = limitsIn(message);
      for (const limit of limits) emit(limit);
      if (limits.length === 0) deliver({ type: 'entry', entry: message });
    },
    release(isAbandoned) {
      if (isAbandoned) translator.finish();
    },
    finish: () => translator.finish(),
    state: () => translator.state(),
  };
}
