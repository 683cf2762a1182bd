// The sessions of an adapter that a user registered, through the public interface alone.
import type { ToolResultEvent, TranscriptEvent } from '../../../transforms/events.js';
import type { Adapter } from '../../adapter/adapter.js';
import type { Turn } from '../../reports/turns/turn-details.js';
import { roundFigures } from '../../reports/usage/call-figures.js';
import type { SearchHit } from '../../search/options.js';
import { sessionFilter, type Filters } from '../../store/filters.js';
import type { ConversationMessage } from '../../store/sessions/read-session.js';
import type { Session } from '../../store/sessions/session.js';
import { shortenId } from '../../store/sessions/short-id.js';
import { keyOf, parentKeyOf, type Collection, type Listed, type Listing, type SessionReader } from './collection.js';

export class AdapterCollection implements Collection {
  readonly name: string;
  readonly #adapter: Adapter;
  readonly #filters: Filters;
  readonly #project: string | undefined;
  /** How many changes each session has had. */
  readonly #changes = new Map<string, number>();

  constructor(adapter: Adapter, filters: Filters) {
    this.name = adapter.id;
    this.#adapter = adapter;
    this.#filters = filters;
    this.#project = adapter.watchScope === 'project' ? process.cwd() : undefined;
  }

  async follow(onListing: (listing: Listing) => void, signal: AbortSignal): Promise<void> {
    const list = async (): Promise<void> => {
      const sessions = (await this.#adapter.sessions(this.#project)).filter(sessionFilter(this.#filters));
      onListing({ sessions: sessions.map((session) => this.#list(session)), problems: [], searched: [] });
    };
    const watch = this.#adapter.watch?.(this.#project, { signal });
    await watch?.ready;
    await list();
    for await (const { sessionId } of watch ?? []) {
      this.#changes.set(sessionId, (this.#changes.get(sessionId) ?? 0) + 1);
      await list();
    }
  }

  open(id: string): SessionReader {
    const adapter = this.#adapter;
    return async function* () {
      yield { from: 0, events: (await adapter.messages(id)).flatMap(eventsOf) };
    };
  }

  async *readWhole(id: string): AsyncGenerator<TranscriptEvent[]> {
    const { createSessionStages } = await import('../../../transforms/session-stages.js');
    const session = await this.#adapter.session(id);
    const events: TranscriptEvent[] = [];
    const stages = createSessionStages((event) => events.push(event));
    stages.write({ type: 'session', sessionId: id, cwd: session?.cwd });
    const messages = structuredClone(await this.#adapter.messages(id, { imageData: true }));
    for (const event of messages.flatMap(eventsOf)) stages.write(event);
    stages.finish();
    yield events.map((event) => (event.type === 'summary' ? { ...event, title: session?.title } : event));
  }

  search(query: string): AsyncIterable<SearchHit> | SearchHit[] {
    return this.#adapter.search?.(query, this.#filters) ?? [];
  }

  async turns(id: string): Promise<Turn[]> {
    const { TurnTracker } = await import('../../../transforms/rules/turn-tracker.js');
    const turns: Turn[] = [];
    const tracker = new TurnTracker((turn) =>
      turns.push({ ...turn, usage: roundFigures(turn.usage), sessionId: id, conversation: 1 }),
    );
    for await (const events of this.readWhole(id)) for (const event of events) tracker.write(event);
    tracker.close();
    const last = turns.at(-1);
    const { mayBeRunning } = await import('../../reports/turns/turn-details.js');
    if (last) last.isRunning = mayBeRunning(last.outcome, Date.parse(last.timestamp ?? '') + last.durationMs);
    return turns;
  }

  explain(): Promise<never> {
    return Promise.reject(new Error('an adapter does not give the calls that this takes'));
  }

  #list(session: Session): Listed {
    return {
      key: keyOf(this, session.id),
      session,
      app: this.#adapter,
      shortId: shortenId,
      parent: parentKeyOf(this, session),
      conversations: [],
      alerts: [],
      figures: () => roundFigures({ ...session.usage }),
      version: `${this.#changes.get(session.id)} ${session.updatedAt} ${session.messages}`,
      collection: this,
    };
  }
}

/** The adapter has chosen the branch, so each event simply follows the one before. */
function eventsOf(message: ConversationMessage): TranscriptEvent[] {
  const results: ToolResultEvent[] = [];
  const blocks = message.blocks.map((block) => {
    if (block.type !== 'tool_use') return block;
    const { result, ...call } = block;
    if (result) results.push({ ...result, toolUseId: call.id });
    return call;
  });
  return [{ ...message, blocks }, ...results].map((event) => ({ ...event, parentId: undefined }));
}
