// From the decoder's events to a source's tables. It applies the rules of `extractHeader`, `linkTools`,
// `accumulateUsage` and `groupTurns`, and writes rows where those stages write events.
import { isDamage } from '../../transforms/diagnostics.js';
import type { DiagnosticEvent } from '../../transforms/events.js';
import { hashOfText } from '../../transforms/fields/measure.js';
import { conventions } from '../../transforms/formats/conventions.js';
import { readPrompt } from '../../transforms/rules/prompt-words.js';
import type { LazyEvent, LazyLimit, LazyMessage, LazyResult, LazyUsage } from '../../transforms/lazy-events.js';
import { hashText, mixHashes } from '../../transforms/rules/hash.js';
import { keepLatest } from '../../transforms/rules/limits.js';
import { Repeats, type RepeatsState } from '../../transforms/rules/repeats.js';
import {
  headerStartsNewSession,
  isEntry,
  noFacts,
  titleOf,
  titleOfPrompt,
} from '../../transforms/rules/session-facts.js';
import { timeOf } from '../../transforms/rules/time.js';
import { learnFrom } from '../../transforms/stages/extract-header.js';
import { callMath } from './call-math.js';
import { CallTable, type CallsState } from './tables/call-table.js';
import { NO_TURN } from './tables/columns.js';
import {
  packTables,
  type ConversationHead,
  type SourceTables,
  type Head,
  type Notes,
  type PackedTables,
  type SessionHead,
} from './tables/source-tables.js';
import { Structure, type NoteFault, type StructureState } from './tables/faults.js';
import { Names } from './tables/names.js';
import { noteLinks } from './tables/native-links.js';
import { ToolTable, type Position, type ToolsState } from './tables/tool-table.js';
import { TurnTable, type TurnsState } from './tables/turn-table.js';
import { tallyUnknown } from './tables/unknown-types.js';

/** The state to resume from, taken before the end of the input flushes anything. Plain JSON. */
export interface ReducerState {
  head: Head;
  names: string[];
  faults: number;
  position: Position;
  repeats: RepeatsState;
  calls: CallsState;
  tools: ToolsState;
  turns: TurnsState;
  structure: StructureState;
  writerVersion: string | undefined;
}

export class Reducer {
  readonly head: Head;
  readonly notes: Notes;
  readonly #names: string[];
  readonly #position: Position;
  readonly #calls: CallTable;
  readonly #tools: ToolTable;
  readonly #turns: TurnTable;
  readonly #structure: Structure;
  #repeats: Repeats;
  #session: SessionHead | undefined;
  /** The latest version of its app that the session named. */
  #writerVersion: string | undefined;

  /** Resumes from a state, with the rows of the tables that it was stored with. */
  constructor(earlier?: SourceTables, state?: ReducerState) {
    this.head = state?.head ?? { sessions: [], models: [], calls: 0 };
    this.notes = earlier?.notes ?? { promptIds: [], errors: [], faults: [], marks: [] };
    this.notes.faults.length = state?.faults ?? 0;
    this.#position = state?.position ?? { line: 1, from: 1 };
    this.#session = this.head.sessions.at(-1);
    this.#writerVersion = state?.writerVersion;
    this.#repeats = new Repeats(state?.repeats, hashOfWords);
    const names = new Names((this.#names = state?.names ?? []));
    this.#calls = new CallTable(this.head.models, earlier?.calls, state?.calls);
    this.#tools = new ToolTable(names, this.#position, this.noteFault, earlier?.tools, state?.tools);
    this.#turns = new TurnTable(names, this.notes, earlier?.turns, state?.turns);
    this.#structure = new Structure(this.noteFault, earlier?.ids, state?.structure);
  }

  readonly noteFault: NoteFault = (...fault) => {
    this.notes.faults.push([this.#place, fault]);
  };

  /** The index of the current session. Events before any header belong to the first. */
  get #place(): number {
    return Math.max(0, this.head.sessions.length - 1);
  }

  /** `line` is the one that the decoder has come to. */
  add(event: LazyEvent, line: number): void {
    if (event.type === 'diagnostic') return this.#addDiagnostic(event as DiagnosticEvent);
    if (event.type === 'limit') return this.#addLimit(event);
    const position = this.#position;
    if (line !== position.line) {
      position.from = position.line;
      position.line = line;
    }
    if (event.type === 'message') this.#addMessage(event, this.#session ?? this.#openSession());
    else if (event.type === 'tool_result') this.#addResult(event, this.#session ?? this.#openSession());
    else if (isEntry(event)) this.#addOther(event);
    else this.#addNonEntry(event);
  }

  /** Retains the spans that it holds, before the scanner's memory is used again. */
  retain(): void {
    this.#tools.retain();
  }

  /** The result shares objects with the reducer, so serialize it at once. */
  state(): ReducerState {
    return {
      head: this.head,
      names: this.#names,
      faults: this.notes.faults.length,
      position: this.#position,
      repeats: this.#repeats.state(),
      calls: this.#calls.state(),
      tools: this.#tools.state(),
      turns: this.#turns.state(),
      structure: this.#structure.state(),
      writerVersion: this.#writerVersion,
    };
  }

  /** `resume` is what a later scan needs to resume, if it can. */
  finish(resume = ''): PackedTables {
    if (this.#session) this.#endSession();
    const { head } = this;
    const calls = this.#calls.rows.filled;
    head.calls = this.#calls.rows.count;
    head.sessions.forEach((session, at) => {
      session.sums = callMath().sums({
        rows: calls,
        from: session.firstCall,
        end: head.sessions[at + 1]?.firstCall ?? head.calls,
      });
    });
    const packed = packTables(head, callMath().hashRows(calls), {
      calls,
      tools: this.#tools.rows.filled,
      turns: this.#turns.rows.filled,
      names: JSON.stringify(this.#names),
      notes: JSON.stringify(this.notes),
      ids: resume && this.#structure.ids.filled,
      resume,
    });
    for (const rows of [this.#calls.rows, this.#tools.rows, this.#turns.rows, this.#structure.ids]) rows.release();
    return packed;
  }

  #addDiagnostic({ code, line, message }: DiagnosticEvent): void {
    if (isDamage(code)) (this.head.damage ??= { count: 0, line, message }).count++;
    this.noteFault(code, line, message);
  }

  #addLimit({ app, name, windowMinutes, usedPercent, resetsAt, timestamp }: LazyLimit): void {
    if (!(Number.isFinite(usedPercent) && usedPercent >= 0)) return;
    const session = this.#session ?? this.#openSession();
    const readAt = timeOf(timestamp) ?? session.last;
    keepLatest((session.limits ??= []), { app, name, windowMinutes, usedPercent, resetsAt: timeOf(resetsAt), readAt });
  }

  #addMessage(message: LazyMessage, session: SessionHead): void {
    const { role, origin } = message;
    const { facts } = session;
    // Once a session has its title, most prompts have nothing more to tell, and their text is never built.
    const isUnread = role === 'user' && facts.opening !== undefined && message.copiedFrom === undefined;
    if (!isUnread || conventions.mayBeHeartbeat(message.blocks)) learnFrom(facts, message);
    noteLinks(session, message);
    this.#calls.noteBranch(message);
    this.#structure.add(message.id, message.parentId, this.#position.line);
    this.#tools.unwrap(message);

    const isSpoken = role === 'assistant' || role === 'user';
    const isNew = !isSpoken || this.#repeats.add(message);
    extend(session, timeOf(message.timestamp), Number(isSpoken && isNew));
    if (!isNew) {
      if (role === 'assistant') this.#calls.noteCopy(message, session.firstCall);
    } else if (role === 'user') {
      this.#addPrompt(message, session, message.origin === 'heartbeat' ? message.origin : origin);
    } else {
      this.#turns.add(message, this.#position.line, conversationsIn(session));
      if (role === 'assistant') this.#addCall(message, session);
    }
    this.#tools.addCalls(message, this.#turns.current, isNew);
  }

  #addPrompt(prompt: LazyMessage, session: SessionHead, origin: LazyMessage['origin']): void {
    this.#calls.beginTurn(origin === 'heartbeat' && prompt.parentToolUseId === undefined);
    this.#turns.add(prompt, this.#position.line, conversationsIn(session), origin);
    const conversation = session.conversations?.at(-1);
    if (conversation && prompt.parentToolUseId === undefined) {
      conversation.title ??= titleOfPrompt(readPrompt(prompt));
    }
  }

  #addCall(event: LazyMessage | LazyUsage, session: SessionHead): void {
    if (event.type === 'message' && !event.synthetic) session.lastModel = event.model ?? session.lastModel;
    const turns = this.#turns;
    // A call that is logged after its own turn has ended is placed by its time.
    const isLate =
      event.type === 'usage' && event.call && turns.isInEarlier(timeOf(event.timestamp), session.firstTurn);
    if (this.#calls.add(event, conversationsIn(session) - 1, isLate ? NO_TURN : turns.current) && !isLate)
      turns.open!.calls++;
  }

  #addResult(result: LazyResult, session: SessionHead): void {
    const turns = this.#turns;
    if (result.copiedFrom !== undefined) learnFrom(session.facts, result);
    this.#calls.noteBranch(result);
    this.#structure.add(result.id, result.parentId, this.#position.line);
    extend(session, timeOf(result.timestamp), 0);
    if (!this.#tools.addResult(result, turns.current) || !turns.open) return;
    turns.add(result, this.#position.line, 0);
    if (result.isError) turns.open.toolErrors++;
  }

  #addOther(event: LazyEvent): void {
    const { line } = this.#position;
    let session = this.#session;
    if (!session || (event.type === 'session' && headerStartsNewSession(session.facts))) session = this.#openSession();
    learnFrom(session.facts, event);
    noteLinks(session, event);
    this.#calls.noteBranch(event);
    this.#structure.add(event.id, event.parentId, line);

    if (event.type === 'session') {
      this.#writerVersion = event.writerVersion;
      this.#structure.noteHeader(line);
      this.#tools.giveUp();
    } else if (event.type === 'reset') {
      const { first, last, messages } = session;
      session.conversations ??= [{ title: titleOf({ ...session.facts, name: undefined }), first, last, messages }];
      session.conversations.push({ title: undefined, first: undefined, last: undefined, messages: 0 });
      this.#turns.close();
    } else if (event.type !== 'usage' || this.#repeats.add(event)) {
      this.#turns.add(event, line, conversationsIn(session));
      if (event.type === 'usage') this.#addCall(event, session);
    }
    extend(session, timeOf(event.timestamp), 0);
  }

  #addNonEntry(event: LazyEvent): void {
    this.#structure.link(event.id, event.parentId, this.#position.line);
    if (event.type !== 'unknown') return;
    this.#writerVersion = event.writerVersion ?? this.#writerVersion;
    tallyUnknown((this.head.unknown ??= []), event, this.#place, this.#writerVersion);
  }

  #openSession(): SessionHead {
    if (this.#session) {
      this.#endSession();
      this.#repeats = new Repeats(undefined, hashOfWords);
      this.#calls.beginSession();
    }
    const session = (this.#session = {
      facts: noFacts(),
      first: undefined,
      last: undefined,
      messages: 0,
      conversations: undefined,
      lastModel: undefined,
      firstCall: this.#calls.rows.count,
      firstTool: this.#tools.rows.count,
      firstTurn: this.#turns.rows.count,
      sums: [],
    });
    this.head.sessions.push(session);
    return session;
  }

  #endSession(): void {
    this.#turns.close();
    this.#structure.endSession();
    this.#tools.giveUp();
  }
}

function conversationsIn({ conversations }: SessionHead): number {
  return conversations?.length ?? 1;
}

function extend(
  span: Omit<ConversationHead, 'title'> & Pick<SessionHead, 'conversations'>,
  time: number | undefined,
  messages: number,
): void {
  span.messages += messages;
  if (time !== undefined && (span.first === undefined || time < span.first)) span.first = time;
  if (time !== undefined && (span.last === undefined || time > span.last)) span.last = time;
  if (span.conversations) extend(span.conversations.at(-1)!, time, messages);
}

/** Tells prompts apart as the stages do, but without building their text. */
function hashOfWords({ parentToolUseId = '', sender, blocks }: LazyMessage): number {
  let hash = hashText(parentToolUseId + (sender?.id ?? '')) + blocks.length;
  for (const block of blocks) if (block.type === 'text' && block.text) hash = mixHashes(hash, hashOfText(block.text));
  return hash;
}
