import xxhash, { type XXHashAPI } from 'xxhash-wasm';

let loading: Promise<XXHashAPI> | undefined;

export function loadXxhash(): Promise<XXHashAPI> {
  return (loading ??= load());
}

async function load(): Promise<XXHashAPI> {
  // With nothing on its event loop, Node blocks until V8's background tasks end, and deadlocks if one of them is
  // waiting for a garbage collection. The timer keeps the loop running while the module compiles.
  const keepAlive = setInterval(() => {}, 1000);
  try {
    return await xxhash();
  } finally {
    clearInterval(keepAlive);
  }
}
