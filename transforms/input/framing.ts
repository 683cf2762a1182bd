import { SMALL_LINE_BYTES } from '../limits.js';
import type { Stage } from '../stage.js';
import { Framer, type FramerSink, type FramerState } from './framer.js';
import { LineCutter } from './line-cutter.js';
import type { Damage } from './unwrap.js';

export interface FramingState extends FramerState {
  /** An unfinished line, in base64. */
  partial?: string | undefined;
}

/** From UTF-8 in any chunks to the text of records. */
export function createFraming(
  sink: FramerSink,
  keepsImages: boolean | undefined,
  state?: FramingState,
): Stage<Buffer | Damage, FramingState> {
  const framer = new Framer(sink, keepsImages, state);
  const cutter = new LineCutter(framer, SMALL_LINE_BYTES);
  if (state?.partial) cutter.write(Buffer.from(state.partial, 'base64'));

  return {
    write(input) {
      if (Buffer.isBuffer(input)) return cutter.write(input);
      cutter.finish();
      framer.breakOff(input);
    },
    finish() {
      cutter.finish();
      framer.finish();
    },
    state: () => ({ ...framer.state(), partial: cutter.state() || undefined }),
  };
}
