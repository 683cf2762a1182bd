// A digest is all that listing and totals need of a transcript. It holds no message text beyond titles.
import { isDamage } from '../../transforms/diagnostics.js';
import type { MessageEvent, TranscriptEvent } from '../../transforms/events.js';
import {
  headerStartsNewSession,
  isEntry,
  noteReply,
  type ModelName,
  type SessionFacts,
} from '../../transforms/rules/session-facts.js';
import { readTime } from '../../transforms/rules/time.js';
import { isCall } from '../../transforms/rules/usage.js';
import { learnFrom } from '../../transforms/stages/extract-header.js';
import { CallRows, tagOf } from './call-rows.js';

export interface SessionDigest {
  facts: SessionFacts;
  /** The earliest and latest time of an entry. */
  first: number | undefined;
  last: number | undefined;
  messages: number;
  /** The model of the last real reply. */
  lastModel: string | undefined;
  isInHeartbeat: boolean;
  /** Its calls run from this row to the next session's first. */
  firstCall: number;
}

export interface Digest {
  /** One, unless files were joined. None where the source holds no transcript. */
  sessions: SessionDigest[];
  models: ModelName[];
  calls: Float64Array;
  /** How many lines were lost, and the first of them. */
  damage?: { count: number; line: number; message: string } | undefined;
}

/** Builds a digest from the events that the decoder gives. */
export class DigestBuilder {
  readonly calls: CallRows;
  readonly #sessions: SessionDigest[];
  readonly #models: ModelName[];
  readonly #modelIndexes = new Map<string, number>();
  #damage: Digest['damage'];
  #lastModelIndex = 0;

  /** Carries on from an earlier digest, which it leaves as it is. */
  constructor(earlier?: Digest) {
    this.#sessions = earlier?.sessions.map((session) => ({ ...session, facts: { ...session.facts } })) ?? [];
    this.#models = [];
    for (const name of earlier?.models ?? []) this.#indexOf(name);
    this.calls = new CallRows(earlier?.calls);
    this.#damage = earlier?.damage && { ...earlier.damage };
  }

  /** The one that entries are added to. */
  get session(): SessionDigest | undefined {
    return this.#sessions[this.#sessions.length - 1];
  }

  /** Notes a reply that was not decoded, and returns the index of the model that gave it. */
  noteReply(reply: ModelName & { synthetic?: boolean | undefined }): number {
    const session = this.session!;
    const name = noteReply(session.facts, reply);
    if (!reply.synthetic) session.lastModel = name.model ?? session.lastModel;
    return this.#indexOf(name);
  }

  add(event: TranscriptEvent): void {
    if (event.type === 'diagnostic' && isDamage(event.code)) {
      (this.#damage ??= { count: 0, line: event.line, message: event.message }).count++;
    }
    if (!isEntry(event)) return;
    let { session } = this;
    if (!session || (event.type === 'session' && headerStartsNewSession(session.facts))) session = this.#open();
    learnFrom(session.facts, event);
    const time = readTime(event.timestamp);
    if (time !== undefined) {
      if (session.first === undefined || time < session.first) session.first = time;
      if (session.last === undefined || time > session.last) session.last = time;
    }
    if (event.type === 'message') this.#addMessage(session, event, time);
    if (event.type !== 'usage') return;
    const tag = tagOf(this.#indexOf(event), session.isInHeartbeat);
    this.calls.add({ time, callTime: time }, event.usage, tag, event.pricedCalls);
  }

  finish(): Digest {
    return { sessions: this.#sessions, models: this.#models, calls: this.calls.finish(), damage: this.#damage };
  }

  #open(): SessionDigest {
    const session = {
      facts: {},
      first: undefined,
      last: undefined,
      messages: 0,
      lastModel: undefined,
      isInHeartbeat: false,
      firstCall: this.calls.count,
    };
    this.#sessions.push(session);
    return session;
  }

  #addMessage(session: SessionDigest, message: MessageEvent, time: number | undefined): void {
    if (message.role !== 'user' && message.role !== 'assistant') return;
    session.messages++;
    if (message.role === 'user') {
      session.isInHeartbeat = message.origin === 'heartbeat';
      return;
    }
    if (!message.synthetic) session.lastModel = message.model ?? session.lastModel;
    if (!isCall(message.usage)) return;
    const callTime = readTime(message.messageTimestamp) ?? time;
    this.calls.add({ time, callTime }, message.usage, tagOf(this.#indexOf(message), session.isInHeartbeat));
  }

  #indexOf({ provider, model }: ModelName): number {
    const last = this.#models[this.#lastModelIndex];
    if (last && last.model === model && last.provider === provider) return this.#lastModelIndex;
    const key = JSON.stringify([provider, model]);
    if (!this.#modelIndexes.has(key)) this.#modelIndexes.set(key, this.#models.push({ provider, model }) - 1);
    return (this.#lastModelIndex = this.#modelIndexes.get(key)!);
  }
}
