// The library's tail functions.
import type { Checkpoint } from '../../../transforms/checkpoint.js';
import type { SummaryEvent, TranscriptEvent } from '../../../transforms/events.js';
import type { Problem } from '../../sources/problems.js';
import { fileSource, type Source } from '../../sources/source.js';
import { TailRun, type TailOptions } from './tail-run.js';
import { sourceTarget, storeTarget, type StoreSelection, type Target } from './targets.js';

/** Each entry once, through rewrites, renames and migrations. Iterating again carries on. */
export interface Tail extends AsyncIterable<TranscriptEvent> {
  /** Plain JSON that covers exactly the events taken so far. */
  checkpoint(): Checkpoint;
  /** The figures so far of each session that was read, carried on from the checkpoint. */
  summaries(): SummaryEvent[];
}

/** Tails a file or a session's `source`. Unless it follows or has `onProblem`, a source that cannot be read throws. */
export function tailEvents(source: string | Source, options: TailOptions = {}): Tail {
  const target = sourceTarget(typeof source === 'string' ? fileSource(source) : source);
  return tailOf(target, { onProblem: options.follow ? undefined : throwProblem, ...options });
}

/** Tails every session that passes the filters, new ones included. */
export function tailSessions(options: StoreSelection & TailOptions = {}): Tail {
  return tailOf(storeTarget(options), options);
}

function tailOf(target: Target, options: TailOptions): Tail {
  const run = new TailRun(target, options);
  return {
    checkpoint: () => run.checkpoint(),
    summaries: () => run.summaries(),
    [Symbol.asyncIterator]: () => iterate(run, options.signal),
  };
}

/** A generator's own `return()` waits for the next value, which a follow may never have. This ends the wait first. */
function iterate(run: TailRun, given: AbortSignal | undefined): AsyncIterableIterator<TranscriptEvent> {
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  const events = (async function* () {
    if (given?.aborted) abort();
    given?.addEventListener('abort', abort);
    try {
      for await (const batch of run.batches(stop.signal)) {
        for (const event of batch) {
          yield event;
          if (stop.signal.aborted) return;
        }
      }
    } finally {
      given?.removeEventListener('abort', abort);
    }
  })();
  return {
    next: () => events.next(),
    return: () => (abort(), events.return()),
    throw: (error) => (abort(), events.throw(error)),
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

function throwProblem({ source, message }: Problem): never {
  throw new Error(`${source}: ${message}`);
}
