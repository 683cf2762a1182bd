// A digest is all that listing and totals need of a transcript. It holds no message text beyond titles.
import { isDamage, type DiagnosticCode } from '../../transforms/diagnostics.js';
import {
  contentText,
  entryTime,
  INVALID_ENTRY,
  kindOf,
  messageContent,
  messageTime,
  readHeader,
  readModelName,
  readProvenance,
  readReply,
  readSnapshot,
  readSpend,
  roleOf,
  SNAPSHOT_CUSTOM_TYPE,
  SPEND_CUSTOM_TYPE,
  type ModelName,
  type Reply,
} from '../../transforms/formats/openclaw/entry-fields.js';
import { readPrompt } from '../../transforms/formats/openclaw/prompt.js';
import type { RecordSink } from '../../transforms/input/parse-line.js';
import { asText, type JsonObject } from '../../transforms/json-fields.js';
import {
  headerStartsNewSession,
  noteHeader,
  noteModel,
  noteName,
  notePrompt,
  noteReply,
  type SessionFacts,
} from '../../transforms/rules/session-facts.js';
import { isCall } from '../../transforms/rules/usage.js';
import { CallRows } from './call-rows.js';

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

/** Whether an entry with this outline has more to tell than its outline does. */
export function needsWholeEntry({ type, customType }: JsonObject): boolean {
  if (type === 'message') return false;
  if (type === 'custom') return customType === SNAPSHOT_CUSTOM_TYPE || customType === SPEND_CUSTOM_TYPE;
  return type === 'session' || type === 'model_change' || type === 'session_info';
}

export class DigestBuilder implements RecordSink {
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

  /** Notes a reply in the current session, and returns the index of the model that gave it. */
  noteReply(reply: Omit<Reply, 'usage'>): number {
    const session = this.session!;
    const name = noteReply(session.facts, reply);
    if (!reply.synthetic) session.lastModel = name.model ?? session.lastModel;
    return this.#indexOf(name);
  }

  report(code: DiagnosticCode, line: number, message: string): void {
    if (isDamage(code)) (this.#damage ??= { count: 0, line, message }).count++;
  }

  record(entry: JsonObject, line: number): void {
    const kind = kindOf(entry);
    if (kind === 'invalid') this.report('invalid-entry', line, INVALID_ENTRY);
    if (kind === 'invalid' || kind === 'unknown' || kind === 'trajectory') return;

    let { session } = this;
    if (!session || (kind === 'session' && headerStartsNewSession(session.facts))) session = this.#open();
    const time = entryTime(entry);
    if (time !== undefined) {
      if (session.first === undefined || time < session.first) session.first = time;
      if (session.last === undefined || time > session.last) session.last = time;
    }

    if (kind === 'message') this.#addMessage(session, entry, time);
    else if (kind === 'custom') this.#addCustom(session, entry, time);
    else if (kind === 'session') noteHeader(session.facts, readHeader(entry), time);
    else if (kind === 'model_change') noteModel(session.facts, readModelName(entry));
    else if (kind === 'session_info') noteName(session.facts, asText(entry.name));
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

  #addMessage(session: SessionDigest, entry: JsonObject, time: number | undefined): void {
    const message = entry.message as JsonObject;
    const role = roleOf(entry);
    if (role === 'assistant') {
      session.messages++;
      const reply = readReply(entry, message);
      const model = this.noteReply(reply);
      if (isCall(reply.usage)) this.calls.add(messageTime(entry) ?? time, reply.usage, model, session.isInHeartbeat);
    } else if (role === 'user') {
      session.messages++;
      const prompt = readPrompt(contentText(messageContent(message)), readProvenance(message));
      notePrompt(session.facts, prompt, time);
      session.isInHeartbeat = prompt.origin === 'heartbeat';
    }
  }

  #addCustom(session: SessionDigest, { customType, data }: JsonObject, time: number | undefined): void {
    const snapshot = readSnapshot(customType, data);
    if (snapshot) noteModel(session.facts, snapshot);
    const spend = readSpend(customType, data);
    if (spend) this.calls.add(time, spend.usage, this.#indexOf(spend), session.isInHeartbeat, spend.pricedCalls);
  }

  #indexOf({ provider, model }: ModelName): number {
    const last = this.#models[this.#lastModelIndex];
    if (last && last.model === model && last.provider === provider) return this.#lastModelIndex;
    const key = JSON.stringify([provider, model]);
    if (!this.#modelIndexes.has(key)) this.#modelIndexes.set(key, this.#models.push({ provider, model }) - 1);
    return (this.#lastModelIndex = this.#modelIndexes.get(key)!);
  }
}
