// The checks of a whole store, through the library's own functions.
import assert from 'node:assert/strict';
import type { Checkpoint } from '../../transforms/checkpoint.js';
import type { TranscriptEvent } from '../../transforms/events.js';
import { tailSessions } from '../live/tail/tail.js';
import { activityReport, listSessions, listTurns, search, toolReport, usageReport } from '../reports/index.js';
import { passagesOf } from '../search/passages.js';
import type { StoreOptions } from '../store/store.js';
import { checkEqual } from './content.js';

const EVENTS_BETWEEN_RESTARTS = 7;
const MAX_SEARCHES = 60;
const PHRASE = /[\p{L}\d][\p{L}\d ]{3,40}/u;

/** A tail that is stopped every few events, and resumed from its checkpoint. */
export class Tailer {
  readonly #query: StoreOptions;
  readonly #events: TranscriptEvent[] = [];
  #checkpoint: Checkpoint | undefined;

  constructor(query: StoreOptions) {
    this.#query = query;
  }

  /** Returns all that it has given so far. */
  async readOn(): Promise<TranscriptEvent[]> {
    for (let room = 0; room === 0;) {
      const tail = tailSessions({ ...this.#query, checkpoint: this.#checkpoint });
      room = EVENTS_BETWEEN_RESTARTS;
      for await (const event of tail) if (this.#events.push(event) && --room === 0) break;
      this.#checkpoint = JSON.parse(JSON.stringify(tail.checkpoint())) as Checkpoint;
    }
    return this.#events;
  }
}

/** The stored index gives what a new one does, and the entries that its rows point at can be read again. */
export async function checkIndex(query: StoreOptions): Promise<void> {
  const fresh = await reportsOf({ ...query, cacheDir: false });
  checkEqual('The stored index differs from a new one', await reportsOf(query), fresh);
  const { usage, sessions, ...others } = fresh;
  for (const [name, { problems }] of Object.entries(others))
    checkEqual(`The report of ${name} cannot read what the index has`, problems, usage.problems);
  const bySession = sessions.sessions.reduce((sum, session) => sum + session.usage.totalTokens, 0);
  checkEqual("The sessions' tokens do not add up to the total", bySession, usage.totals.totalTokens);
}

/** An archive that was added to as the logs grew changes no figure, before `keep` brings it up to date or after. */
export async function checkArchive(
  query: StoreOptions,
  archiveDir: string,
  keep: () => Promise<unknown>,
): Promise<void> {
  const figuresOf = async (options: StoreOptions) => ({
    usage: (await usageReport({ ...options, by: ['session', 'model'] })).rows,
    tools: (await toolReport(options)).totals,
  });
  const own = await figuresOf(query);
  checkEqual('An earlier archive changes the figures', await figuresOf({ ...query, archiveDir }), own);
  await keep();
  checkEqual('The archive alone gives other figures', await figuresOf({ ...query, dirs: [archiveDir] }), own);
}

async function reportsOf(query: StoreOptions) {
  return {
    usage: await usageReport(query),
    sessions: await listSessions(query),
    tools: await toolReport({ ...query, errors: true }),
    turns: await listTurns(query),
    activity: await activityReport({ ...query, since: new Date(1) }),
  };
}

/** A phrase of each text of a full read is found. */
export async function checkSearch(query: StoreOptions, events: TranscriptEvent[]): Promise<void> {
  // A format may word a notice itself, and no file has those words.
  const passages = events.filter((event) => !('synthetic' in event && event.synthetic)).flatMap(passagesOf);
  for (let at = 0; at < passages.length; at += Math.ceil(passages.length / MAX_SEARCHES)) {
    const { role, texts } = passages[at]!;
    const phrase = texts.flatMap(({ text }) => PHRASE.exec(text)?.[0].trimEnd() ?? []).at(-1);
    if (phrase === undefined) continue;
    const hits = search(phrase, { ...query, roles: [role] });
    const { done } = await hits.next();
    await hits.return(undefined);
    assert.ok(!done, `A search does not find "${phrase}", which a full read has as ${role}.`);
  }
}
