// The tail read, as the library offers it.
import type { SummaryEvent, TranscriptEvent } from '../../../transforms/events.js';
import type { Checkpoint } from '../../../transforms/stage.js';
import type { Problem } from '../../sources/problems.js';
import type { Source } from '../../sources/source.js';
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
  const target = sourceTarget(typeof source === 'string' ? { kind: 'file', path: source } : source);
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
    async *[Symbol.asyncIterator]() {
      for await (const batch of run.batches()) {
        for (const event of batch) {
          yield event;
          if (options.signal?.aborted) return;
        }
      }
    },
  };
}

function throwProblem({ source, message }: Problem): never {
  throw new Error(`${source}: ${message}`);
}
