import { isDamage } from '../../transforms/diagnostics.js';
import type { MessageEvent, TranscriptEvent, UsageEvent } from '../../transforms/events.js';
import { readPrompt } from '../../transforms/formats/openclaw/prompt.js';
import { contentText } from '../../transforms/rules/content.js';
import { ownTimeOf, Repeats, responseOf, type PromptKeys } from '../../transforms/rules/repeats.js';
import {
  headerStartsNewSession,
  isEntry,
  noteReply,
  titleOf,
  titleOfPrompt,
  type ServedBy,
} from '../../transforms/rules/session-facts.js';
import { readTime } from '../../transforms/rules/time.js';
import { coversTurn, isCall, isUnmetered, TOOL_SPEND } from '../../transforms/rules/usage.js';
import { learnFrom } from '../../transforms/stages/extract-header.js';
import { callMath } from './call-math.js';
import { CallRows, KINDS, tagOf } from './call-rows.js';
import { sumCalls } from './call-sums.js';
import type { ConversationDigest, Digest, SessionDigest } from './digest.js';
import { noteLinks } from './native-links.js';

/** Where the builder stands in the last session. Only a scan that carries on needs it. Plain JSON. */
export interface DigestProgress {
  isInHeartbeat: boolean;
  /** The row at which the turn began, or -1 once a sum has covered it. */
  turnStart: number;
  /** The latest of the own times of prompts, and of replies and spend. Nothing later can be a repeat. */
  latestPrompt: number;
  latestReply: number;
  lastPrompt: PromptKeys | undefined;
}

const COVERED = -1;

/** Builds a digest from the events that the decoder gives. */
export class DigestBuilder {
  readonly calls: CallRows;
  progress: DigestProgress;
  /** Messages up to these times were not decoded by this builder, so it cannot tell whether another repeats one. */
  unseenUntil: { prompt: number; reply: number };
  /** Such a message has come. The source has to be scanned again, with every line decoded. */
  isInDoubt = false;
  readonly #sessions: SessionDigest[];
  readonly #models: ServedBy[] = [];
  readonly #modelIndexes = new Map<string, number>();
  /** By its own time, the row of each decoded call that has no response id. */
  readonly #unidentified = new Map<number | undefined, number>();
  #repeats: Repeats | undefined;
  #damage: Digest['damage'];
  #lastModelIndex = 0;

  /** Carries on from an earlier digest, which it leaves as it is. */
  constructor(earlier?: Digest, progress?: DigestProgress) {
    this.#sessions = earlier ? structuredClone(earlier.sessions) : [];
    for (const name of earlier?.models ?? []) this.#indexOf(name);
    this.calls = new CallRows(earlier?.calls);
    this.#damage = earlier?.damage && { ...earlier.damage };
    this.progress = progress ? { ...progress } : this.#freshProgress();
    this.unseenUntil = { prompt: this.progress.latestPrompt, reply: this.progress.latestReply };
  }

  /** The one that entries are added to. */
  get session(): SessionDigest | undefined {
    return this.#sessions[this.#sessions.length - 1];
  }

  /** Whether the next prompt's text could change the digest, other than by being a heartbeat or a repeat. */
  get wantsPrompts(): boolean {
    const { facts, conversations } = this.session!;
    const lacksTitle = conversations ? conversations.at(-1)!.title === undefined : false;
    return facts.opening === undefined || lacksTitle || this.progress.isInHeartbeat;
  }

  /** Notes a reply that was not decoded, and returns who gave it. */
  noteReply(reply: ServedBy & { synthetic?: boolean | undefined }): ServedBy {
    const session = this.session!;
    const { provider, model } = noteReply(session.facts, reply);
    if (!reply.synthetic) session.lastModel = model ?? session.lastModel;
    return { provider, model, responseModel: reply.responseModel, api: reply.api };
  }

  /** For the row of a call that is added now. */
  tagOf(name: ServedBy): number {
    return tagOf(this.#indexOf(name), this.progress.isInHeartbeat, (this.session!.conversations?.length ?? 1) - 1);
  }

  /** Notes entries that lie between these times, and how many messages they count as. */
  noteEntries(first: number | undefined, last: number | undefined, messages: number): void {
    const session = this.session!;
    extend(session, first, last, messages);
    if (session.conversations) extend(session.conversations.at(-1)!, first, last, messages);
  }

  add(event: TranscriptEvent): void {
    if (event.type === 'diagnostic' && isDamage(event.code)) {
      (this.#damage ??= { count: 0, line: event.line, message: event.message }).count++;
    }
    if (!isEntry(event)) return;
    let { session } = this;
    if (!session || (event.type === 'session' && headerStartsNewSession(session.facts))) session = this.#open();
    learnFrom(session.facts, event);
    noteLinks(session, event);
    if (event.type === 'reset') {
      const { first, last, messages } = session;
      session.conversations ??= [{ title: titleOf({ ...session.facts, name: undefined }), first, last, messages }];
      session.conversations.push({ title: undefined, first: undefined, last: undefined, messages: 0 });
    }

    const isSpoken = event.type === 'message' && (event.role === 'user' || event.role === 'assistant');
    const isNew = (isSpoken || event.type === 'usage') && this.#isNew(event);
    const time = readTime(event.timestamp);
    this.noteEntries(time, time, Number(isSpoken && isNew));
    if (isSpoken && event.role === 'assistant' && isCall(event.usage)) this.#noteResponse(event, isNew);
    if (!isNew) return;
    if (event.type === 'usage') this.#addSpend(event);
    else if (event.role === 'user') this.#addPrompt(session, event);
    else this.#addReply(session, event);
  }

  finish(): Digest {
    const [sessions, rows] = [this.#sessions, this.calls.finish()];
    for (const [at, session] of sessions.entries()) {
      session.sums = sumCalls({
        rows,
        from: session.firstCall,
        end: sessions[at + 1]?.firstCall ?? this.calls.count,
      }).slice();
    }
    // A copy drops the spare room of an array that has grown, which counts in a store of many short sessions.
    return {
      sessions: sessions.slice(),
      models: this.#models.slice(),
      calls: rows,
      hashes: callMath().hashRows(rows),
      damage: this.#damage,
    };
  }

  #freshProgress(): DigestProgress {
    return {
      isInHeartbeat: false,
      turnStart: this.calls.count,
      latestPrompt: 0,
      latestReply: 0,
      lastPrompt: undefined,
    };
  }

  #open(): SessionDigest {
    const session = {
      facts: {},
      first: undefined,
      last: undefined,
      messages: 0,
      lastModel: undefined,
      firstCall: this.calls.count,
      sums: [],
    };
    this.#sessions.push(session);
    this.progress = this.#freshProgress();
    this.unseenUntil = { prompt: 0, reply: 0 };
    this.#repeats = undefined;
    this.#unidentified.clear();
    return session;
  }

  #isNew(event: MessageEvent | UsageEvent): boolean {
    const { progress } = this;
    const isPrompt = event.type === 'message' && event.role === 'user';
    const time = isPrompt ? readTime(event.messageTimestamp) : ownTimeOf(event);
    if (time !== undefined) {
      this.isInDoubt ||= time <= this.unseenUntil[isPrompt ? 'prompt' : 'reply'];
      if (isPrompt) progress.latestPrompt = Math.max(progress.latestPrompt, time);
      else progress.latestReply = Math.max(progress.latestReply, time);
    }
    const repeats = (this.#repeats ??= new Repeats());
    repeats.lastPrompt = progress.lastPrompt;
    const isNew = repeats.add(event);
    progress.lastPrompt = repeats.lastPrompt;
    return isNew;
  }

  /** A call stored with no response id takes that of its first copy to have one, as it does in `CallSet`. */
  #noteResponse(reply: MessageEvent, isNew: boolean): void {
    const [time, response] = [ownTimeOf(reply), responseOf(reply)];
    if (isNew && response === 0) this.#unidentified.set(time, this.calls.count);
    const row = isNew || response === 0 ? undefined : this.#unidentified.get(time);
    if (row === undefined) return;
    this.calls.setResponse(row, response);
    this.#unidentified.delete(time);
  }

  #addPrompt({ conversations }: SessionDigest, prompt: MessageEvent): void {
    this.progress.isInHeartbeat = prompt.origin === 'heartbeat';
    this.progress.turnStart = this.calls.count;
    const conversation = conversations?.at(-1);
    if (conversation && prompt.parentToolUseId === undefined) {
      conversation.title ??= titleOfPrompt(readPrompt(contentText(prompt.blocks), prompt.provenance));
    }
  }

  #addReply(session: SessionDigest, reply: MessageEvent): void {
    if (!reply.synthetic) session.lastModel = reply.model ?? session.lastModel;
    const cost = reply.usage?.cost;
    if (isCall(reply.usage)) this.calls.add(reply, this.tagOf(reply), KINDS.call);
    else if (isUnmetered(reply) && this.progress.turnStart !== COVERED)
      this.calls.add(reply, this.tagOf(reply), KINDS.unmetered);
    else if (cost) this.calls.add(reply, this.tagOf(reply), 0);
    if (coversTurn(reply)) this.#coverTurn();
  }

  #addSpend(spend: UsageEvent): void {
    const kindOfCall = spend.kind === TOOL_SPEND ? KINDS.toolCall : KINDS.call;
    this.calls.add(spend, this.tagOf(spend), spend.call ? kindOfCall : spend.pricedCalls);
    if (coversTurn(spend)) this.#coverTurn();
  }

  #coverTurn(): void {
    if (this.progress.turnStart !== COVERED) this.calls.cover(this.progress.turnStart);
    this.progress.turnStart = COVERED;
  }

  #indexOf({ provider, model, responseModel, api }: ServedBy): number {
    const last = this.#models[this.#lastModelIndex];
    const isLast =
      last &&
      last.model === model &&
      last.provider === provider &&
      last.responseModel === responseModel &&
      last.api === api;
    if (isLast) return this.#lastModelIndex;
    const key = JSON.stringify([provider, model, responseModel, api]);
    if (!this.#modelIndexes.has(key))
      this.#modelIndexes.set(key, this.#models.push({ provider, model, responseModel, api }) - 1);
    return (this.#lastModelIndex = this.#modelIndexes.get(key)!);
  }
}

function extend(
  span: Omit<ConversationDigest, 'title'>,
  first: number | undefined,
  last: number | undefined,
  messages: number,
): void {
  span.messages += messages;
  if (first !== undefined && (span.first === undefined || first < span.first)) span.first = first;
  if (last !== undefined && (span.last === undefined || last > span.last)) span.last = last;
}
