// The reader over asynchronous input: as batches of events, and as a Transform.
import { restoreState, toCheckpoint, type Checkpoint } from './checkpoint.js';
import type { TranscriptEvent } from './events.js';
import { GeneratorStream } from './generator-stream.js';
import { toUtf8, type Damage } from './input/to-utf8.js';
import { PIECE_BYTES } from './limits.js';
import { createReader, type ReaderHooks, type ReaderOptions } from './reader.js';
import type { StageOptions, StageStream } from './stage.js';
import { readerState, readerStateOfVersion1 } from './state-schemas.js';

export type PipelineOptions = ReaderOptions & StageOptions;

export interface Parser {
  /** The events of UTF-8 input, in one batch for each chunk that completes any. */
  parse: (input: AsyncIterable<Buffer | Damage>) => AsyncGenerator<TranscriptEvent[]>;
  checkpoint: () => Checkpoint;
}

/** Every stage in one stream: bytes in (compressed or not, UTF-8 or UTF-16), events out. */
export function createPipeline(options: PipelineOptions = {}): StageStream<TranscriptEvent> {
  const { parse, checkpoint } = createParser(options);
  return Object.assign(new GeneratorStream((chunks) => parse(toUtf8(chunks)), true), { checkpoint });
}

export function createParser(options: PipelineOptions = {}, hooks?: ReaderHooks): Parser {
  const events: TranscriptEvent[] = [];
  const state = restoreState('createPipeline', readerState, options.checkpoint, readerStateOfVersion1);
  const reader = createReader((event) => events.push(event), options, hooks, state);
  return {
    async *parse(input) {
      for await (const chunk of input) {
        for (const piece of Buffer.isBuffer(chunk) ? slices(chunk) : [chunk]) {
          reader.write(piece);
          if (events.length > 0) yield events.splice(0);
        }
      }
      if (options.suspend) return;
      reader.finish();
      if (events.length > 0) yield events.splice(0);
    },
    checkpoint: () => toCheckpoint('createPipeline', reader.state()),
  };
}

/** Splits a chunk, so that one batch of events stays small however large the chunk is. */
function* slices(chunk: Buffer): Generator<Buffer> {
  for (let at = 0; at < chunk.length; at += PIECE_BYTES) yield chunk.subarray(at, at + PIECE_BYTES);
}
