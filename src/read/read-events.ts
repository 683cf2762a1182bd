// The full read: one source, from its start, through the pipeline.
import { diagnostic } from '../../transforms/diagnostics.js';
import type { TranscriptEvent } from '../../transforms/events.js';
import { describeForeign, FOREIGN_SAMPLE_BYTES } from '../../transforms/formats/foreign.js';
import type { Intercept } from '../../transforms/input/framing.js';
import { toUtf8, type Damage } from '../../transforms/input/to-utf8.js';
import { createParser, type PipelineOptions } from '../../transforms/pipeline.js';
import { openSource } from '../sources/open.js';
import { fallbackId, sourceName, type Source } from '../sources/source.js';

/** A file's path, a session's `source`, or any stream of bytes or text. */
export type Input = string | Source | AsyncIterable<Uint8Array | string>;

export type ReadOptions = Omit<PipelineOptions, 'checkpoint' | 'suspend'>;

/** Every event of the input. Input that holds no transcript ends in a `no-transcript` diagnostic. */
export async function* readEvents(input: Input, options: ReadOptions = {}): AsyncGenerator<TranscriptEvent> {
  for await (const batch of readBatches(input, options)) yield* batch;
}

/** The same events in batches, which saves a promise for each. */
export async function* readBatches(
  input: Input,
  options: ReadOptions = {},
  intercept?: Intercept,
): AsyncGenerator<TranscriptEvent[]> {
  const { bytes, defaults } = open(typeof input === 'string' ? { kind: 'file', path: input } : input);
  const settings = { ...defaults, ...options };
  let sample = Buffer.alloc(0);
  async function* sampled(): AsyncGenerator<Buffer | Damage> {
    for await (const chunk of bytes) {
      const room = FOREIGN_SAMPLE_BYTES - sample.length;
      if (room > 0 && Buffer.isBuffer(chunk)) sample = Buffer.concat([sample, chunk.subarray(0, room)]);
      yield chunk;
    }
  }

  let hasSession = false;
  for await (const batch of createParser(settings, intercept).parse(sampled())) {
    hasSession ||= batch.some((event) => event.type === 'summary');
    yield batch;
  }
  if (!hasSession) yield [diagnostic('no-transcript', 1, describeForeign(sample), settings.file)];
}

function open(input: Exclude<Input, string>): { bytes: AsyncIterable<Buffer | Damage>; defaults: ReadOptions } {
  if (Symbol.asyncIterator in input) return { bytes: toUtf8(asBuffers(input)), defaults: {} };
  return { bytes: openSource(input), defaults: { file: sourceName(input), sessionId: fallbackId(input) } };
}

async function* asBuffers(chunks: AsyncIterable<Uint8Array | string>): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) yield Buffer.isBuffer(chunk) ? chunk : Buffer.from(chunk);
}
