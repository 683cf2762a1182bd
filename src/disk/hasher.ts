import xxhash from 'xxhash-wasm';
import { MIB } from '../../transforms/limits.js';

export interface Hash {
  update(bytes: Uint8Array): void;
  /** Of everything so far. More may still be added. */
  digest(): string;
}

export interface Hasher {
  create(): Hash;
}

const DIGEST_LENGTH = 16;

/** The library copies its input into memory that never shrinks. */
const SLICE_BYTES = MIB / 4;

let loading: Promise<Hasher> | undefined;

/** XXH64, which runs at about ten gigabytes a second. It notices change; it is no defence against forgery. */
export function loadHasher(): Promise<Hasher> {
  return (loading ??= loadXxhash().then((library) => ({
    create() {
      const hash = library.create64();
      return {
        update(bytes) {
          for (let at = 0; at < bytes.length; at += SLICE_BYTES) hash.update(bytes.subarray(at, at + SLICE_BYTES));
        },
        digest: () => hash.digest().toString(16).padStart(DIGEST_LENGTH, '0'),
      };
    },
  })));
}

function loadXxhash(): ReturnType<typeof xxhash> {
  // With nothing on its event loop, Node blocks until V8's background tasks end, and deadlocks if one of them is
  // waiting for a garbage collection. The timer keeps the loop running while the module compiles.
  const keepAlive = setInterval(() => {}, 1000);
  return xxhash().finally(() => clearInterval(keepAlive));
}
