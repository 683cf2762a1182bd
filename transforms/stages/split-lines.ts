import type { TransformCallback } from 'node:stream';
import split2 from 'split2';
import { LineCutter, NEWLINE } from '../input/line-cutter.js';
import { noticeLine } from '../input/notice.js';
import { TOO_LARGE } from '../input/record-builder.js';
import { MAX_RECORD_BYTES } from '../limits.js';
import { attempt, restoreState, toCheckpoint, type StageOptions, type StageStream } from '../stage.js';
import { splitterState } from '../state-schemas.js';

/** UTF-8 in, one string a line out, blank lines included. */
export function splitLines(options: StageOptions = {}): StageStream {
  const state = restoreState('splitLines', splitterState, options.checkpoint);
  const stream = split2();
  const split = stream._transform.bind(stream);

  // split2 rescans an unfinished line with every chunk, so it only gets whole ones.
  const cutter = new LineCutter(
    {
      lines: (bytes) => split(bytes, 'utf8', rethrow),
      longLine(piece) {
        if (piece.at(-1) === NEWLINE) stream.push(noticeLine({ code: 'too-large', message: TOO_LARGE }));
      },
    },
    MAX_RECORD_BYTES,
  );
  if (state) cutter.write(Buffer.from(state.partial, 'base64'));

  return Object.assign(stream, {
    _transform: (chunk: Buffer, _encoding: unknown, done: TransformCallback) =>
      attempt(() => cutter.write(chunk), done),
    _flush: (done: TransformCallback) => (options.suspend ? done() : attempt(() => cutter.finish(), done)),
    checkpoint: () => toCheckpoint('splitLines', { partial: cutter.state() }),
  });
}

function rethrow(error?: Error | null): void {
  if (error) throw error;
}
