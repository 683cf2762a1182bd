import { CompressionError, type ByteReader } from './byte-reader.js';
import { STEP_BYTES, ZstdDecoder } from './zstd-decoder.js';

const MAGIC_BYTES = 4;

/** One frame (RFC 8878). The decoder is given a block at a time, since a fault loses all the output of its step. */
export async function* readZstdFrame(reader: ByteReader): AsyncGenerator<Buffer> {
  const decoder = ZstdDecoder.take();
  for (let wanted = MAGIC_BYTES; wanted !== 0; wanted = Math.min(decoder.wanted >>> 0, STEP_BYTES)) {
    const input = (await reader.peek()).subarray(0, wanted);
    if (input.length === 0) throw new CompressionError('it is cut short');
    const output = Buffer.from(decoder.step(input));
    reader.take(decoder.used);
    if (output.length > 0) yield output;
  }
  decoder.release();
}
