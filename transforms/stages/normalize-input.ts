import { restoreState, toCheckpoint } from '../checkpoint.js';
import type { Report } from '../diagnostics.js';
import { GeneratorStream } from '../generator-stream.js';
import { Framer } from '../input/framer.js';
import { Framing } from '../input/framing.js';
import { noticeLine } from '../input/notice.js';
import { toUtf8 } from '../input/to-utf8.js';
import type { StageOptions, StageStream } from '../stage.js';
import { framingState } from '../state-schemas.js';

export interface NormalizeOptions extends StageOptions {
  /** Keeps image data in oversized and pretty-printed records. */
  imageData?: boolean | undefined;
}

/**
 * Bytes as people have them in, UTF-8 with one record a line out. It undoes gzip, zstd, UTF-16, pretty-printing and
 * arrays. Blank lines keep each record on the line that it began on.
 */
export function normalizeInput(options: NormalizeOptions = {}): StageStream<Buffer> {
  const state = restoreState('normalizeInput', framingState, options.checkpoint);
  const lines: string[] = [];
  let linesGiven = state?.line ?? 0;

  function padTo(line: number): void {
    if (line <= linesGiven) return;
    lines.push('\n'.repeat(line - linesGiven));
    linesGiven = line;
  }

  function give(text: string, line: number): void {
    padTo(line - 1);
    lines.push(`${text}\n`);
    linesGiven++;
  }

  const report: Report = (code, line, message) => give(noticeLine({ code, message }), line);
  const framing = new Framing(new Framer({ text: give, report }, options.imageData, state), undefined, state?.partial);

  const stream = new GeneratorStream(async function* (chunks) {
    for await (const input of toUtf8(chunks)) {
      framing.write(input);
      yield lines.splice(0);
    }
    if (options.suspend) padTo(framing.state().line);
    else framing.finish();
    yield lines;
  }, false);
  return Object.assign(stream, { checkpoint: () => toCheckpoint('normalizeInput', framing.state()) });
}
