// Decompresses database rows, each a small zstd frame of its own.
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { unwrap, type Damage } from '../../transforms/input/unwrap.js';
import { MIB } from '../../transforms/limits.js';
import { wasmLoader } from '../../transforms/wasm.js';

/** The reference decoder is several times as fast as the streaming one, but takes as long to load as this many rows do. */
const ROWS_BEFORE_LOADING = 100;
/** OpenClaw compresses no larger row. */
const MAX_ROW_BYTES = 4 * MIB;

const loadZstd = wasmLoader(async () => {
  const library = privateCopyOf('@bokuweb/zstd-wasm') as typeof import('@bokuweb/zstd-wasm');
  await library.init();
  return library;
});

let zstd: Awaited<ReturnType<typeof loadZstd>> | undefined;
let rowsStreamed = 0;

/** Undefined where `decompressRow` has to do it. */
export function tryDecompressRow(frame: Buffer): Buffer | undefined {
  if (!zstd || !declaresSmallSize(frame)) return undefined;
  try {
    const bytes = zstd.decompress(frame);
    return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  } catch {
    return undefined;
  }
}

/** Takes any frames, in bounded steps, and says what is wrong with damaged ones. */
export async function decompressRow(frame: Buffer): Promise<Buffer | Damage> {
  if (++rowsStreamed > ROWS_BEFORE_LOADING) zstd ??= await loadZstd();
  const pieces: Buffer[] = [];
  for await (const piece of unwrap([frame])) {
    if (!Buffer.isBuffer(piece)) return piece;
    pieces.push(piece);
  }
  return Buffer.concat(pieces);
}

/** The decoder allocates whatever the header declares, or a megabyte where it declares nothing. */
function declaresSmallSize(frame: Buffer): boolean {
  const flags = frame[4] ?? 0xff;
  const sizeAt = flags & 0x20 ? 5 : 6;
  if (frame[0] !== 0x28 || flags & 3 || frame.length < sizeAt + 4 || frame.length > MAX_ROW_BYTES) return false;
  return flags >> 6 < 2 || (flags >> 6 === 2 && frame.readUInt32LE(sizeAt) <= MAX_ROW_BYTES);
}

/** The library keeps one global instance, and gives wrong bytes once a second user of it has called `init`. */
function privateCopyOf(name: string): unknown {
  const require = createRequire(import.meta.url);
  const folder = dirname(require.resolve(name));
  const loaded = (): string[] => Object.keys(require.cache).filter((file) => file.startsWith(folder));
  const shared = Object.fromEntries(loaded().map((file) => [file, require.cache[file]]));
  try {
    for (const file of loaded()) delete require.cache[file];
    return require(name);
  } finally {
    for (const file of loaded()) delete require.cache[file];
    Object.assign(require.cache, shared);
  }
}
