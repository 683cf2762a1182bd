// Waits that an abort or a timeout can end.

/** A longer delay makes `setTimeout` fire at once. */
const MAX_DELAY_MS = 2 ** 31 - 1;

export interface Deferred<Value> {
  promise: Promise<Value>;
  resolve: (value: Value) => void;
}

/** `Promise.withResolvers`, which Node 20 lacks. */
export function deferred<Value = void>(): Deferred<Value> {
  let resolve!: (value: Value) => void;
  const promise = new Promise<Value>((settle) => (resolve = settle));
  return { promise, resolve };
}

/** Calls the listener at once if the signal has fired. Returns the function that stops listening. */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (signal?.aborted) listener();
  else signal?.addEventListener('abort', listener, { once: true });
  return () => signal?.removeEventListener('abort', listener);
}

/** The work's value, or undefined if it is still going `graceMs` after an abort. */
export async function unlessAborted<Value>(
  work: Promise<Value>,
  signal: AbortSignal,
  graceMs = 0,
): Promise<Value | undefined> {
  const aborted = deferred();
  const stopListening = onAbort(signal, aborted.resolve);
  try {
    return await Promise.race([work, aborted.promise.then(() => within(work, graceMs))]);
  } finally {
    stopListening();
  }
}

/** The work's value, or undefined if it takes longer. */
export async function within<Value>(work: Promise<Value>, ms: number): Promise<Value | undefined> {
  const late = deferred<undefined>();
  const timer = setTimeout(() => late.resolve(undefined), Math.min(ms, MAX_DELAY_MS));
  try {
    return await Promise.race([work, late.promise]);
  } finally {
    clearTimeout(timer);
  }
}

/** One signal for the three ways in which work is stopped: a call, the caller's own signal, and a timeout. */
export class Stop {
  readonly #controller = new AbortController();
  readonly #timer: NodeJS.Timeout;
  readonly #stopListening: () => void;

  constructor({ abortSignal, timeoutMs = Infinity }: { abortSignal?: AbortSignal; timeoutMs?: number }) {
    const timeOut = () => this.abort(new DOMException(`The run timed out after ${timeoutMs} ms.`, 'TimeoutError'));
    this.#timer = setTimeout(timeOut, Math.min(timeoutMs, MAX_DELAY_MS));
    this.#stopListening = onAbort(abortSignal, () => this.abort(abortSignal?.reason));
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  get hasTimedOut(): boolean {
    return this.signal.reason instanceof DOMException && this.signal.reason.name === 'TimeoutError';
  }

  abort(reason?: unknown): void {
    this.#controller.abort(reason);
  }

  dispose(): void {
    clearTimeout(this.#timer);
    this.#stopListening();
  }
}
