// gzip (RFC 1952) around Node's raw inflate. Node's own gunzip drops good output when anything but another member
// follows, which is what `cat a.gz b.jsonl` gives.
import { crc32, createInflateRaw } from 'node:zlib';
import { CompressionError, type ByteReader } from './byte-reader.js';

const HAS_HEADER_CRC = 2;
const HAS_EXTRA = 4;
const HAS_NAME = 8;
const HAS_COMMENT = 16;

/** Deflate expands at most about 1,000 times, so this bounds what is held. */
const SLICE_BYTES = 16 * 1024;

export async function* readGzipMember(reader: ByteReader): AsyncGenerator<Buffer> {
  await skipHeader(reader);
  let checksum = 0;
  for await (const piece of inflate(reader)) {
    checksum = crc32(piece, checksum);
    yield piece;
  }
  if ((await reader.read(8)).readUInt32LE() !== checksum) throw new CompressionError('its checksum is wrong');
}

async function skipHeader(reader: ByteReader): Promise<void> {
  const flags = (await reader.read(10)).readUInt8(3);
  if (flags & HAS_EXTRA) await reader.read((await reader.read(2)).readUInt16LE());
  for (const field of [HAS_NAME, HAS_COMMENT]) {
    if (!(flags & field)) continue;
    await reader.skipTo('\0');
    await reader.read(1);
  }
  if (flags & HAS_HEADER_CRC) await reader.read(2);
}

async function* inflate(reader: ByteReader): AsyncGenerator<Buffer> {
  const output: Buffer[] = [];
  const inflater = createInflateRaw({ chunkSize: 64 * 1024 }).on('data', (piece: Buffer) => output.push(piece));
  let settle: (error?: Error | null) => void;
  inflater.on('error', (error) => settle(error));
  try {
    for (;;) {
      const slice = (await reader.peek()).subarray(0, SLICE_BYTES);
      if (slice.length === 0) throw new CompressionError('it is cut short');
      const before = inflater.bytesWritten;
      const error = await new Promise<Error | null | undefined>((resolve) => inflater.write(slice, (settle = resolve)));
      while (inflater.readableLength > 0) inflater.read();
      yield* output.splice(0);
      if (error) throw new CompressionError(error.message);
      const used = reader.take(inflater.bytesWritten - before).length;
      if (used < slice.length) return;
    }
  } finally {
    inflater.destroy();
  }
}
