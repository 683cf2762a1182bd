// The full read: one source, from its start, through the reader.
import { defineStage } from '../../transforms/define-stage.js';
import { diagnostic } from '../../transforms/diagnostics.js';
import type { TranscriptEvent } from '../../transforms/events.js';
import { describeForeign, FOREIGN_SAMPLE_BYTES } from '../../transforms/formats/foreign.js';
import { toUtf8, type Damage } from '../../transforms/input/to-utf8.js';
import { createParser } from '../../transforms/pipeline.js';
import type { ReaderHooks, ReaderOptions } from '../../transforms/reader.js';
import { fallbackId } from '../apps/registry.js';
import { readWhole } from '../sources/read-source.js';
import { fileSource, sourceName, type Source } from '../sources/source.js';
import { DatabasePool } from '../sources/sqlite/database-pool.js';

/** A file's path, a session's `source`, or any stream of bytes or text. */
export type Input = string | Source | AsyncIterable<Uint8Array | string>;

export type ReadOptions = ReaderOptions;

/** Every event of the input. Input that holds no transcript ends in a `no-transcript` diagnostic. */
export async function* readEvents(input: Input, options: ReadOptions = {}): AsyncGenerator<TranscriptEvent> {
  for await (const batch of readBatches(input, options)) yield* batch;
}

/** The same events in batches, which saves a promise for each. */
export function readBatches(
  input: Input,
  options: ReadOptions = {},
  hooks?: ReaderHooks,
  pool?: DatabasePool,
): AsyncGenerator<TranscriptEvent[]> {
  if (typeof input !== 'string' && Symbol.asyncIterator in input)
    return parseWhole(toUtf8(asBuffers(input)), options, hooks);
  const source: Source = typeof input === 'string' ? fileSource(input) : input;
  return parseWhole(
    readWhole(source, pool),
    { file: sourceName(source), sessionId: fallbackId(source), ...options },
    hooks,
  );
}

/** The same, for input that is already UTF-8. */
async function* parseWhole(
  input: AsyncIterable<Buffer | Damage>,
  options: ReadOptions,
  hooks?: ReaderHooks,
): AsyncGenerator<TranscriptEvent[]> {
  let sample = Buffer.alloc(0);
  async function* sampled(): AsyncGenerator<Buffer | Damage> {
    for await (const chunk of input) {
      const room = FOREIGN_SAMPLE_BYTES - sample.length;
      if (room > 0 && Buffer.isBuffer(chunk)) sample = Buffer.concat([sample, chunk.subarray(0, room)]);
      yield chunk;
    }
  }

  // Before the user's stages, which may drop summaries.
  const noTranscript = defineStage({
    name: 'clawparse.no-transcript',
    create(emit) {
      let hasSession = false;
      return {
        write(event) {
          hasSession ||= event.type === 'summary';
          emit(event);
        },
        finish: () => hasSession || emit(diagnostic('no-transcript', 1, describeForeign(sample), options.file)),
      };
    },
  });
  yield* createParser({ ...options, stages: [noTranscript, ...(options.stages ?? [])] }, hooks).parse(sampled());
}

async function* asBuffers(chunks: AsyncIterable<Uint8Array | string>): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) yield Buffer.isBuffer(chunk) ? chunk : Buffer.from(chunk);
}
