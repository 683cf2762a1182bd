import { diagnostic } from '../diagnostics.js';
import type { TranscriptEvent } from '../events.js';
import type { FramerSink } from '../input/framer.js';
import { parseLine, type RecordSink } from '../input/parse-line.js';
import type { Emit } from '../stage.js';
import type { RecordsState } from '../state-schemas.js';
import { decodeEntry } from './openclaw/decode.js';
import { INVALID_ENTRY, kindOf } from './openclaw/entry-fields.js';

export interface DecodeOptions {
  /** Named in diagnostics. */
  file?: string | undefined;
  /** Keeps the base64 `data` of images. */
  imageData?: boolean | undefined;
  /** Gives every event its `line`. */
  lineNumbers?: boolean | undefined;
}

export interface RecordDecoder extends RecordSink, FramerSink {
  state(): RecordsState;
}

/** From records, or their text, to events. */
export function createRecordDecoder(
  emit: Emit<TranscriptEvent>,
  options: DecodeOptions,
  state?: RecordsState,
): RecordDecoder {
  let isInTrajectory = state?.isInTrajectory ?? false;

  const decoder: RecordDecoder = {
    text: (text, line) => parseLine(text, line, decoder),
    report: (code, line, message) => emit(diagnostic(code, line, message, options.file)),
    record(record, line) {
      const kind = kindOf(record);
      if (kind === 'trajectory') {
        if (!isInTrajectory)
          decoder.report('trajectory-skipped', line, 'Skipped the lines of a trajectory (debug trace).');
      } else if (kind === 'invalid') {
        decoder.report('invalid-entry', line, INVALID_ENTRY);
      } else {
        const event = decodeEntry(record, kind, options.imageData);
        if (options.lineNumbers) event.line = line;
        emit(event);
      }
      isInTrajectory = kind === 'trajectory';
    },
    state: () => ({ isInTrajectory }),
  };
  return decoder;
}
