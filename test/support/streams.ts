import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createPipeline } from '../../transforms/index.js';
import { jsonl } from './entries.js';

/** The exports that make up the pipeline, in order. */
export const STAGES = [
  'normalizeInput',
  'splitLines',
  'decodeLines',
  'adaptSdk',
  'extractHeader',
  'linkTools',
  'accumulateUsage',
];

/** Everything that the stages give for these inputs. */
export async function through(inputs, ...stages) {
  const outputs = [];
  await pipeline([
    Readable.from(inputs),
    ...stages,
    async (source) => {
      for await (const output of source) outputs.push(output);
    },
  ]);
  return outputs;
}

/** The events of a list of entries, a text or bytes. */
export const parse = (input, options = {}) =>
  through([Buffer.from(Array.isArray(input) ? jsonl(input) : input)], createPipeline(options));

export const ofType = (events, type) => events.filter((event) => event.type === type);

export const summaryOf = async (input) => ofType(await parse(input), 'summary')[0];

/** Cuts bytes into chunks of these sizes, over and over. */
export function chunked(bytes, sizes) {
  const chunks = [];
  for (let at = 0; at < bytes.length; at += chunks.at(-1).length) {
    chunks.push(bytes.subarray(at, at + sizes[chunks.length % sizes.length]));
  }
  return chunks;
}
