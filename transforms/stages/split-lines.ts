import { Transform } from 'node:stream';
import split2 from 'split2';
import { restoreState, toCheckpoint } from '../checkpoint.js';
import { LineCutter, NEWLINE } from '../input/line-cutter.js';
import { noticeLine } from '../input/notice.js';
import { TOO_LARGE } from '../input/record-builder.js';
import { MAX_RECORD_BYTES } from '../limits.js';
import { attempt, type StageOptions, type StageStream } from '../stage.js';
import { splitterState } from '../state-schemas.js';

/** UTF-8 in, one string a line out, blank lines included. */
export function splitLines(options: StageOptions = {}): StageStream<string> {
  const state = restoreState('splitLines', splitterState, options.checkpoint);
  const splitter = split2();

  // split2 rescans an unfinished line with every chunk, and cannot store one, so it only gets whole lines.
  const cutter = new LineCutter(
    {
      lines(bytes) {
        splitter.write(bytes);
        for (let line: unknown = splitter.read(); line !== null; line = splitter.read()) stream.push(line);
      },
      longLine(piece) {
        if (piece.at(-1) === NEWLINE) stream.push(noticeLine({ code: 'too-large', message: TOO_LARGE }));
      },
    },
    MAX_RECORD_BYTES,
  );
  const stream: Transform = new Transform({
    readableObjectMode: true,
    transform: (chunk: Buffer, _encoding, done) => attempt(() => cutter.write(chunk), done),
    flush: (done) => (options.suspend ? done() : attempt(() => cutter.finish(), done)),
  });
  splitter.on('error', (error) => stream.destroy(error));
  if (state) cutter.write(Buffer.from(state.partial, 'base64'));
  return Object.assign(stream, { checkpoint: () => toCheckpoint('splitLines', { partial: cutter.state() }) });
}
