// One zstd frame (RFC 8878), fed to fzstd block by block. That bounds the output held at once, and adds the two
// checks that fzstd lacks: the window size and the checksum.
import { Decompress } from 'fzstd';
import { MIB } from '../limits.js';
import { messageOf } from '../values.js';
import { loadXxhash } from '../wasm.js';
import { CompressionError, type ByteReader } from './byte-reader.js';

/** What the reference decoder accepts by default. */
const MAX_WINDOW_BYTES = 128 * MIB;
const MAX_BLOCK_BYTES = 128 * 1024;
const RLE_BLOCK = 1;

export async function* readZstdFrame(reader: ByteReader): AsyncGenerator<Buffer> {
  const magic = await reader.read(4);
  if (magic[0] !== 0x28) return await skipFrame(reader);
  const { header, hasChecksum } = await readHeader(reader);
  const hash = hasChecksum ? (await loadXxhash()).create64() : undefined;
  const output: Buffer[] = [];
  const decoder = new Decompress((bytes) => {
    hash?.update(bytes);
    // fzstd can hand out its own window, which the next block overwrites.
    if (bytes.length > 0) output.push(Buffer.from(bytes));
  });

  let input = [magic, header];
  for (let isLast = false; !isLast; input = []) {
    const blockHeader = await reader.read(3);
    const bits = blockHeader.readUIntLE(0, 3);
    if (bits >> 3 > MAX_BLOCK_BYTES) throw new CompressionError('a block is too large');
    isLast = (bits & 1) === 1;
    input.push(blockHeader, await reader.read(((bits >> 1) & 3) === RLE_BLOCK ? 1 : bits >> 3));
    try {
      decoder.push(new Uint8Array(Buffer.concat(input)), isLast);
    } catch (error) {
      throw new CompressionError(messageOf(error));
    }
    yield* output.splice(0);
  }
  if (hash && (await reader.read(4)).readUInt32LE() !== Number(hash.digest() & 0xffffffffn)) {
    throw new CompressionError('its checksum is wrong');
  }
}

async function readHeader(reader: ByteReader): Promise<{ header: Buffer; hasChecksum: boolean }> {
  const flags = (await reader.read(1)).readUInt8();
  const isOneSegment = (flags & 0x20) !== 0;
  const sizeBytes = flags >> 6 ? 1 << (flags >> 6) : Number(isOneSegment);
  const dictionaryBytes = (1 << (flags & 3)) >> 1;
  const fields = await reader.read(Number(!isOneSegment) + dictionaryBytes + sizeBytes);
  const window = isOneSegment
    ? fields.subarray(dictionaryBytes).reduceRight((size, byte) => size * 256 + byte, 0)
    : 2 ** (10 + (fields.readUInt8() >> 3));
  if (window > MAX_WINDOW_BYTES) throw new CompressionError(`it needs a window over ${MAX_WINDOW_BYTES / MIB} MiB`);
  // The decoder is told of no checksum, since it is checked here.
  return { header: Buffer.concat([Buffer.of(flags & ~4), fields]), hasChecksum: (flags & 4) !== 0 };
}

async function skipFrame(reader: ByteReader): Promise<void> {
  for (let left = (await reader.read(4)).readUInt32LE(); left > 0; left -= MAX_BLOCK_BYTES) {
    await reader.read(Math.min(left, MAX_BLOCK_BYTES));
  }
}
