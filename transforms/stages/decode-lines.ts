import type { TranscriptEvent } from '../events.js';
import { createRecordDecoder, type DecodeOptions } from '../formats/decoder.js';
import { readNotice } from '../input/notice.js';
import { parseLine, type RecordSink } from '../input/parse-line.js';
import { stageStream, type Emit, type Stage, type StageOptions, type StageStream } from '../stage.js';
import { decoderState, type DecoderState } from '../state-schemas.js';

/** Lines in, as strings or buffers, from any splitter; events out. Anything else is passed on. */
export function decodeLines(options: DecodeOptions & StageOptions = {}): StageStream {
  return stageStream(
    {
      name: 'decodeLines',
      stateSchema: decoderState,
      create: (emit: Emit<TranscriptEvent>, state) => createLineDecoder(emit, options, state),
    },
    options,
  );
}

function createLineDecoder(
  emit: Emit<TranscriptEvent>,
  options: DecodeOptions,
  state: DecoderState | undefined,
): Stage<string | Buffer | TranscriptEvent, DecoderState> {
  const decoder = createRecordDecoder(emit, options, state);
  const sink: RecordSink = {
    report: decoder.report,
    record(record, at, text) {
      const notice = readNotice(record);
      if (notice) decoder.report(notice.code, at, notice.message);
      else decoder.record(record, at, text);
    },
  };
  let line = state?.line ?? 0;

  return {
    write(input) {
      if (typeof input === 'string' || Buffer.isBuffer(input)) parseLine(input.toString(), ++line, sink);
      else emit(input);
    },
    finish() {},
    state: () => ({ line, ...decoder.state() }),
  };
}
