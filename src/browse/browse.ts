// Runs the view: actions go to `update`, each new state is drawn, and the data that it needs is fetched.
import type { HomeFinder } from '../../transforms/redact/homes.js';
import { causeOf } from '../disk/errors.js';
import type { Screen } from '../render/text/screen.js';
import type { SessionOrder } from '../reports/sessions.js';
import type { SearchHit } from '../search/options.js';
import { cannotRead } from '../sources/problems.js';
import type { Collection } from './data/collection.js';
import { collectionsOf } from './data/collections.js';
import { findHits } from './data/find-hits.js';
import { OpenSession } from './data/open-session.js';
import { Refresher } from './data/refresher.js';
import type { BrowseQuery } from './data/store-collection.js';
import { View } from './draw/view.js';
import {
  initialState,
  isLoading,
  type Action,
  type Effect,
  type Reader,
  type Report,
  type Search,
  type State,
} from './state/state.js';
import { update } from './state/update.js';
import { Terminal } from './terminal.js';

/** For the marks and times that change with the clock alone. */
const TICK_MS = 15_000;
/** What arrives by itself is drawn no more often than this. A key is drawn at once. */
const FRAME_MS = 30;
/** A session that the selection only passes over is not read. */
const PREVIEW_MS = 60;

export interface BrowseOptions {
  query: BrowseQuery;
  sort: SessionOrder;
  screen: Screen;
  /** What this finds is masked with the secrets, in what is copied or saved. */
  homes?: HomeFinder | undefined;
  /** Called once, when the first sessions are on the screen. */
  onListed(this: void): void;
}

/** Resolves when the reader quits, with the terminal restored. Work that was begun may still be running. */
export function browse(options: BrowseOptions): Promise<void> {
  return new Promise((resolve, reject) => new Browser(options, resolve, reject).start());
}

class Browser {
  readonly #screen: Screen;
  readonly #homes: HomeFinder | undefined;
  readonly #view: View;
  readonly #collections: Collection[];
  readonly #terminal: Terminal;
  readonly #stop = new AbortController();
  readonly #onFailure: (error: unknown) => void;
  readonly #reporting = new Refresher();
  #reported: { subject: string; version: string } | undefined;
  #onListed: (() => void) | undefined;
  #state: State;
  #frame: NodeJS.Timeout | undefined;
  #session: OpenSession | undefined;
  #opening: NodeJS.Timeout | undefined;
  #search = { query: '', stop: new AbortController() };

  constructor(
    { query, sort, screen, homes, onListed }: BrowseOptions,
    onQuit: () => void,
    onFailure: (error: unknown) => void,
  ) {
    const onProgress = (done: number, total: number): void => {
      if (isLoading(this.#state) && total > 0) this.#dispatch({ type: 'progress', share: done / total });
    };
    this.#screen = screen;
    this.#homes = homes;
    this.#onListed = onListed;
    this.#view = new View(screen);
    this.#collections = collectionsOf({ ...query, onProgress });
    this.#terminal = new Terminal((input) => this.#dispatch(input));
    const start = { size: this.#terminal.size, now: Date.now(), project: process.cwd(), sort };
    this.#state = initialState(
      start,
      this.#collections.map(({ name }) => name),
    );
    this.#onFailure = onFailure;
    this.#stop.signal.addEventListener('abort', () => {
      this.#terminal.close();
      onQuit();
    });
  }

  start(): void {
    this.#terminal.open();
    this.#draw();
    setInterval(() => this.#dispatch({ type: 'tick', now: Date.now() }), TICK_MS).unref();
    for (const collection of this.#collections) void this.#follow(collection);
  }

  #dispatch(action: Action): void {
    this.#guard(() => {
      const [state, effect] = update(this.#state, action, this.#view);
      this.#state = state;
      if (effect)
        this.#perform(effect).catch((error: unknown) => this.#tell(`Cannot ${effect.type}: ${causeOf(error)}.`));
      this.#keepSessionOpen();
      this.#keepReporting();
      this.#keepSearching();
      if (action.type === 'key' || action.type === 'mouse') setImmediate(() => this.#frame && this.#draw());
      this.#frame ??= setTimeout(() => this.#draw(), FRAME_MS);
    });
  }

  #draw(): void {
    clearTimeout(this.#frame);
    this.#frame = undefined;
    this.#guard(() => this.#terminal.show(this.#view.draw(this.#state)));
  }

  /** A fault of our own ends the view, so that its message is not lost with the screen. */
  #guard(work: () => void): void {
    try {
      if (!this.#stop.signal.aborted) work();
    } catch (error) {
      this.#fail(error);
    }
  }

  #fail(error: unknown): void {
    this.#onFailure(error);
    this.#stop.abort();
  }

  #tell(text: string): void {
    this.#dispatch({ type: 'notice', text });
  }

  async #perform(effect: Effect): Promise<void> {
    switch (effect.type) {
      case 'quit':
        return this.#stop.abort();
      case 'suspend':
        return this.#terminal.suspend();
      case 'redraw':
        return this.#terminal.redraw();
      case 'copy-command':
        this.#terminal.copy(effect.command);
        return this.#tell(`Copied: ${effect.command}`);
      case 'copy': {
        const { text, notice } = (await import('./share.js')).copyOf(effect, this.#homes);
        this.#terminal.copy(text);
        return this.#tell(notice);
      }
      case 'save':
        this.#tell('Saving…');
        return this.#tell(await (await import('./share.js')).save(effect, this.#screen.calendar, this.#homes));
    }
  }

  /** A collection that fails keeps what it has listed, and does not hide the others. */
  async #follow(collection: Collection): Promise<void> {
    const { name } = collection;
    try {
      await collection.follow((listing) => {
        this.#dispatch({ type: 'tick', now: Date.now() });
        this.#dispatch({ type: 'listing', collection: name, listing });
        // Watching and estimating come next, and would keep a timer waiting.
        this.#draw();
        this.#onListed?.();
        this.#onListed = undefined;
      }, this.#stop.signal);
    } catch (error) {
      // Such as a `--session` that names none.
      if (error instanceof RangeError && isLoading(this.#state)) return this.#fail(error);
      const { sessions = [], searched = [] } = this.#state.listings.get(name) ?? {};
      this.#dispatch({
        type: 'listing',
        collection: name,
        listing: { sessions, searched, problems: [cannotRead(name, error)] },
      });
    }
  }

  #keepSessionOpen(): void {
    const { reader, focus } = this.#state;
    const listed = reader?.row.listed;
    if (listed?.key !== this.#session?.key) {
      this.#session?.close();
      this.#session =
        listed &&
        new OpenSession(listed, {
          onProgress: (entries) => this.#dispatch({ type: 'reading', entries }),
          onRead: (transcript) => this.#dispatch({ type: 'read', transcript }),
          onFailure: (cause) => this.#dispatch({ type: 'unreadable', cause }),
        });
      clearTimeout(this.#opening);
      this.#opening = undefined;
    }
    this.#opening ??= setTimeout(
      () => void this.#readOn().catch((error: unknown) => this.#fail(error)),
      focus === 'list' && !reader?.transcript ? PREVIEW_MS : 0,
    );
  }

  async #readOn(): Promise<void> {
    this.#opening = undefined;
    if (this.#state.reader) await this.#view.loadReader();
    if (this.#state.reader) await this.#session?.refresh(this.#state.reader.row.listed);
  }

  #keepReporting(): void {
    const { reader } = this.#state;
    const last = this.#reported;
    if (!reader || reader.view === 'messages') {
      this.#reported = undefined;
      return;
    }
    const wanted = { subject: `${reader.view} ${reader.row.key}`, version: reader.row.listed.version };
    if (last?.subject === wanted.subject && last.version === wanted.version) return;
    this.#reported = wanted;
    this.#reporting.request(async () => {
      const [report] = await Promise.all([reportFor(reader), this.#view.loadReader()]);
      if (this.#reported?.subject === wanted.subject) this.#dispatch({ type: 'report', report });
    }, last?.subject !== wanted.subject);
  }

  #keepSearching(): void {
    // Hits belong to the sessions that were listed when the search began.
    const query = isLoading(this.#state) ? '' : this.#state.search.query;
    if (query === this.#search.query) return;
    this.#search.stop.abort();
    this.#search = { query, stop: new AbortController() };
    if (query !== '') void this.#find(query, this.#search.stop.signal);
  }

  async #find(query: string, signal: AbortSignal): Promise<void> {
    const hits: [string, SearchHit][] = [];
    const deliver = (progress: Search['progress']): void => {
      if (!signal.aborted) this.#dispatch({ type: 'hits', hits: hits.splice(0), progress });
    };
    const delivering = setInterval(() => hits.length > 0 && deliver('searching'), FRAME_MS);
    try {
      const hasMore = await findHits(this.#collections, query, signal, (key, hit) => hits.push([key, hit]));
      deliver(hasMore ? 'stopped' : 'done');
    } catch (error) {
      deliver('stopped');
      if (!signal.aborted) this.#tell(`The search failed: ${causeOf(error)}.`);
    } finally {
      clearInterval(delivering);
    }
  }
}

async function reportFor({ view, row: { listed, conversation } }: Reader): Promise<Report> {
  const { collection, session } = listed;
  try {
    if (view === 'explain') return { explanation: await collection.explain(session.id, conversation?.number) };
    const turns = await collection.turns(session.id);
    return { turns: turns.filter((turn) => !conversation || turn.conversation === conversation.number) };
  } catch (error) {
    return { failure: causeOf(error) };
  }
}
