import type { TranscriptEvent } from './events.js';
import { createRecordDecoder, type DecodeOptions } from './formats/decoder.js';
import { GeneratorStream } from './generator-stream.js';
import { createFraming, type Intercept } from './input/framing.js';
import { toUtf8, type Damage } from './input/to-utf8.js';
import { createSessionStages } from './session-stages.js';
import { restoreState, toCheckpoint, type Checkpoint, type StageOptions, type StageStream } from './stage.js';
import { createSdkAdapter } from './stages/adapt-sdk.js';
import type { HeaderOptions } from './stages/extract-header.js';
import { pipelineState } from './state-schemas.js';

export type PipelineOptions = DecodeOptions & HeaderOptions & StageOptions;

export interface Parser {
  /** The events of unwrapped input, in one batch for each chunk that completes any. */
  parse: (input: AsyncIterable<Buffer | Damage>) => AsyncGenerator<TranscriptEvent[]>;
  checkpoint: () => Checkpoint;
}

/** Bounds the events of one batch, whatever the size of a chunk. */
const BATCH_BYTES = 256 * 1024;

/** Every stage in one stream: bytes as people have them in, events out. */
export function createPipeline(options: PipelineOptions = {}): StageStream {
  const { parse, checkpoint } = createParser(options);
  return Object.assign(new GeneratorStream((chunks) => parse(toUtf8(chunks)), true), { checkpoint });
}

export function createParser(options: PipelineOptions = {}, intercept?: Intercept): Parser {
  const state = restoreState('createPipeline', pipelineState, options.checkpoint);
  const events: TranscriptEvent[] = [];
  const chain = createSessionStages((event) => events.push(event), options, state);
  const adapter = createSdkAdapter(chain.write, options, state);
  const records = createRecordDecoder(adapter.write, options, state?.records);
  const framing = createFraming(records, options.imageData, state?.framing, intercept);

  return {
    async *parse(input) {
      for await (const chunk of input) {
        for (const piece of Buffer.isBuffer(chunk) ? slices(chunk) : [chunk]) {
          framing.write(piece);
          if (events.length > 0) yield events.splice(0);
        }
      }
      if (options.suspend) return;
      framing.finish();
      adapter.finish();
      chain.finish();
      if (events.length > 0) yield events.splice(0);
    },
    checkpoint: () =>
      toCheckpoint('createPipeline', {
        framing: framing.state(),
        records: records.state(),
        ...adapter.state(),
        ...chain.state(),
      }),
  };
}

function* slices(chunk: Buffer): Generator<Buffer> {
  for (let at = 0; at < chunk.length; at += BATCH_BYTES) yield chunk.subarray(at, at + BATCH_BYTES);
}
