// Sends what is new in a store as traces, once or as the store changes.
import { setTimeout } from 'node:timers/promises';
import version from '#generated/version';
import type { Checkpoint } from '../../../transforms/checkpoint.js';
import { turnFilter } from '../../reports/turns/turns.js';
import { estimatorFor, type EstimateOptions } from '../../reports/usage/call-figures.js';
import { isComplete, type Problem } from '../../sources/problems.js';
import type { Filters } from '../../store/filters.js';
import type { StoredSession } from '../../store/sessions/stored-session.js';
import type { Snapshot, Store } from '../../store/store.js';
import { selectSessions, type SelectedSession } from '../tables/selection.js';
import { describeResource } from './conventions.js';
import { Delivery, type OtlpCounts } from './delivery.js';
import type { Destination } from './destination.js';
import { createExporter } from './exporter.js';
import type { Attributes } from './span.js';
import { spansOf } from './traces.js';

/** Changes gather for this long between two sends. */
const REST_MS = 1000;
/** A turn whose writer has died is over with no change to its log, so held turns are looked at this often. */
const RECHECK_MS = 60_000;
/** The wait for a collector that is unavailable doubles from the first to the longest. */
const RETRY_MS = { first: 2000, longest: 60_000 };

export interface TraceOptions extends EstimateOptions {
  /** Sends prompts, replies, tools' arguments and results, and errors too, with their secrets masked. */
  content?: boolean | undefined;
  /** For the sessions that no archive names. By default, this machine's name. */
  machine?: string | undefined;
  /** From an earlier send. Only what that lacks is sent. */
  checkpoint?: Checkpoint | undefined;
  /** Stops it, after the request that is under way. */
  signal?: AbortSignal | undefined;
}

export interface SenderOptions extends TraceOptions {
  /** Leaves a turn that is still running to a later send. */
  holdsRunning: boolean;
  /** The checkpoint has moved. `isIdle` says that it will not move again soon. */
  onProgress(isIdle: boolean): void;
  /** Is told each reason once, until a request has been accepted again. */
  onFailure(reason: string): void;
}

export class TraceSender {
  /** The logs whose content could not be read. */
  readonly problems: Problem[] = [];
  /** How many turns the last send left, since they were running. */
  held = 0;
  readonly #options: SenderOptions;
  readonly #delivery: Delivery;
  /** A store gives a new object for a session that has changed. */
  readonly #finished = new WeakSet<StoredSession>();
  readonly #resources = new Map<string, Attributes>();
  #hasMoved = false;

  constructor(destination: Destination, options: SenderOptions) {
    // Without any password or key that the URL holds.
    const name = destination.url.origin + destination.url.pathname;
    const told = new Set<string>();
    this.#options = options;
    this.#delivery = new Delivery(createExporter(destination, version), {
      ...options,
      onAccepted: () => {
        told.clear();
        this.#hasMoved = true;
        options.onProgress(false);
      },
      onFailure(reason) {
        if (told.size < told.add(reason).size) options.onFailure(`${name} ${reason}`);
      },
    });
  }

  get counts(): OtlpCounts {
    return { ...this.#delivery.counts };
  }

  checkpoint(): Checkpoint {
    return this.#delivery.checkpoint();
  }

  async send({ sessions, problems }: Snapshot, filters: Filters): Promise<void> {
    const { content, machine, holdsRunning } = this.#options;
    const delivery = this.#delivery;
    // `since` is applied last, since a session's progress must not move with it.
    const always = { ...filters, since: undefined };
    const selection = { sessions, filters: always, machine, estimator: await estimatorFor(sessions, this.#options) };
    const passes = turnFilter(always);
    const isWanted = (stored: StoredSession): boolean => !this.#finished.has(stored);
    const finished: StoredSession[] = [];
    delivery.resume();
    this.held = 0;

    for (const session of selectSessions(selection, { withTools: true, isWanted })) {
      const { stored } = session;
      const { spans, isHeld } = spansOf(session, { resource: this.#resourceOf(session), passes, holdsRunning });
      if (isHeld) this.held++;
      else finished.push(stored);
      const progress = delivery.progressOf(stored.label.id, spans, filters.since);
      if (content && delivery.isSending && progress.due.length > 0) {
        const due = progress.due.map((place) => spans[place]!);
        this.problems.push(...(await (await import('./content.js')).addContent(stored, due)));
      }
      await delivery.add(stored.label.id, spans, progress);
    }
    await delivery.flush();

    if (delivery.isSending) for (const stored of finished) this.#finished.add(stored);
    if (!this.#hasMoved) return;
    if (isComplete(problems)) delivery.forgetAllBut(new Set(sessions.map(({ label }) => label.id)));
    this.#hasMoved = false;
    this.#options.onProgress(true);
  }

  /**
   * Until the signal aborts, or the collector refuses in a way that it would refuse any request. `filtersOf` is given the
   * store as it is at the start.
   */
  async follow(store: Store, filtersOf: (first: Snapshot) => Filters): Promise<void> {
    const stop = new AbortController();
    const signal = AbortSignal.any([stop.signal, this.#options.signal ?? stop.signal]);
    const snapshots = (await import('../../live/store-changes.js')).storeChanges(store, signal);
    let next: ReturnType<typeof snapshots.next> | undefined;
    try {
      let current = await snapshots.next();
      const filters = filtersOf(current.value);
      for (let retryMs = RETRY_MS.first; !current.done && !signal.aborted;) {
        await this.send(current.value, filters);
        const { halt } = this.#delivery;
        if (halt === 'refusing') return;
        await setTimeout(halt ? retryMs : REST_MS, undefined, { signal }).catch(() => {});
        retryMs = halt ? Math.min(RETRY_MS.longest, retryMs * 2) : RETRY_MS.first;
        const changed = await within(halt ? 0 : RECHECK_MS, (next ??= snapshots.next()));
        if (changed) [current, next] = [changed, undefined];
      }
    } finally {
      stop.abort();
      await snapshots.return(undefined);
    }
  }

  #resourceOf(session: SelectedSession): Attributes {
    const resource = describeResource(session);
    const key = JSON.stringify(resource);
    return this.#resources.get(key) ?? this.#resources.set(key, resource).get(key)!;
  }
}

/** Undefined if it takes longer. */
async function within<Value>(ms: number, promise: Promise<Value>): Promise<Value | undefined> {
  const timer = new AbortController();
  try {
    return await Promise.race([promise, setTimeout(ms, undefined, { signal: timer.signal })]);
  } finally {
    timer.abort();
  }
}
