// A JSON document that its program rewrites, as a source. It has no cursors, since any of it may change: it is read whole
// each time, and a tail knows its entries by their ids.
import { setTimeout } from 'node:timers/promises';
import { toUtf8 } from '../../../transforms/input/to-utf8.js';
import { MIB } from '../../../transforms/limits.js';
import { OpenFile } from '../file/open-file.js';
import type { SourceStep } from '../source.js';
import { DocumentLines } from './document-lines.js';

/** A document that has no end, and was written to so lately, is still being written. */
const WRITING_MS = 250;
const WAIT_MS = 10;
const MAX_ATTEMPTS = 5;
const END_BYTES = 16;

class RewrittenError extends Error {}

export async function* readDocument(path: string): AsyncGenerator<SourceStep> {
  for (let attempt = 1; ; attempt++) {
    const file = new OpenFile(path);
    try {
      if (!file.stat().isFile()) throw new Error('it is not a regular file');
      for (let waited = 0; waited < WRITING_MS && isBeingWritten(file); waited += WAIT_MS) await setTimeout(WAIT_MS);
      return yield* readOnce(file);
    } catch (error) {
      if (!(error instanceof RewrittenError) || attempt === MAX_ATTEMPTS) throw error;
    } finally {
      file.close();
    }
  }
}

async function* readOnce(file: OpenFile): AsyncGenerator<SourceStep> {
  const lines = new DocumentLines();
  let isFromStart = true;
  for await (const input of toUtf8(unchangedPieces(file))) {
    yield { input: lines.write(input), isFromStart };
    isFromStart = false;
  }
  const end = lines.finish();
  yield { input: end.lines, isFromStart, isUnfinished: end.isDamaged };
}

/** Pieces of two versions would not fit together. */
function* unchangedPieces(file: OpenFile): Generator<Buffer> {
  const { size, mtimeMs } = file.stat();
  for (let at = 0; at < size; at += MIB) {
    const piece = file.read(at, Math.min(size, at + MIB));
    const now = file.stat();
    if (now.size !== size || now.mtimeMs !== mtimeMs)
      throw new RewrittenError('it was rewritten again and again while it was being read');
    yield piece;
  }
}

function isBeingWritten(file: OpenFile): boolean {
  const { size, mtimeMs } = file.stat();
  if (Math.abs(Date.now() - mtimeMs) > WRITING_MS) return false;
  return !/\S\s?\s?}\s*$/.test(file.read(Math.max(0, size - END_BYTES), size).toString('latin1'));
}
