import * as z from 'zod/mini';
import { restoreState } from '../checkpoint.js';
import type { TranscriptEvent } from '../events.js';
import { BUILT_IN_FORMATS } from '../formats/built-in.js';
import { Decoder, type DecodeOptions } from '../formats/decoder.js';
import { addedFormats } from '../formats/registry.js';
import type { LazyEvent } from '../lazy-events.js';
import { stageStream, type Emit, type StageCore, type StageOptions, type StageStream } from '../stage.js';
import { decoderState } from '../state-schemas.js';

const lineDecoderState = z.object({ line: z.int().check(z.nonnegative()), decoder: decoderState });

/**
 * Lines in, as strings or buffers, from any splitter; events out. Anything else is passed on. The lines of an SDK run
 * come out as `unknown` events, for `adaptSdk()`.
 */
export function decodeLines(options: DecodeOptions & StageOptions = {}): StageStream<TranscriptEvent> {
  const state = restoreState('decodeLines', lineDecoderState, options.checkpoint, ({ line, isInTrajectory }) => ({
    line,
    decoder: { formats: { openclaw: { isInTrajectory } } },
  }));
  const formats = [...addedFormats(), ...BUILT_IN_FORMATS.filter(({ hasOwnStage }) => !hasOwnStage)];
  const later = BUILT_IN_FORMATS.filter(({ hasOwnStage }) => hasOwnStage);

  function create(emit: Emit<TranscriptEvent>): StageCore<string | Buffer | TranscriptEvent> {
    const decoder = new Decoder(emit as Emit<LazyEvent>, options, state?.decoder, undefined, formats);
    // An SDK run begins a session, but only in the next stage, so a reply that is still held has to go before it.
    decoder.onInput = (input) => {
      if ('record' in input && later.some((format) => format.recognizes(input.record, false))) decoder.release(true);
    };
    let line = state?.line ?? 0;
    return {
      write(input) {
        if (typeof input === 'string' || Buffer.isBuffer(input)) decoder.text(input.toString(), ++line);
        else emit(input);
      },
      finish: () => decoder.finish(),
      state: () => ({ line, decoder: decoder.state() }),
    };
  }
  return stageStream('decodeLines', create, options);
}
