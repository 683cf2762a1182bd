import xxhash from 'xxhash-wasm';

/** Gives a function that loads a WebAssembly library, the first time that it is called. */
export function wasmLoader<Library>(load: () => Promise<Library>): () => Promise<Library> {
  let loading: Promise<Library> | undefined;
  return () => {
    if (loading) return loading;
    // With nothing on its event loop, Node blocks until V8's background tasks end, and deadlocks if one of them is
    // waiting for a garbage collection. The timer keeps the loop running while the module compiles.
    const keepAlive = setInterval(() => {}, 1000);
    return (loading = load().finally(() => clearInterval(keepAlive)));
  };
}

export const loadXxhash = wasmLoader(xxhash);
