// Gathers each message's lines, and gives its events at its end. A line each, so that a damaged part costs no other.
import type { FormatContext, FormatCore, LazyEvent } from '../../index.js';
import type { Info, Line, Part } from './fields.js';
import { announcesCommand, decodeCommand, decodePrompt, decodeReply, isCopy, type Message } from './message.js';
import { PART_TYPES } from './parts.js';
import type { OpenCodeState } from './state.js';

/** What a session is called until a model has named it, and a sub-agent that was given no description. */
const PLACEHOLDER_TITLE = /^(?:New|Child) session - \d{4}-\d\d-\d\dT|^ ?\(@\S+ subagent\)$/;

export class OpenCodeDecoder implements FormatCore<OpenCodeState, Line> {
  readonly #emit: (event: LazyEvent) => void;
  readonly #context: FormatContext;
  #state: OpenCodeState;

  constructor(emit: (event: LazyEvent) => void, state: OpenCodeState | undefined, context: FormatContext) {
    this.#emit = emit;
    this.#context = context;
    this.#state = state ?? { parts: [] };
  }

  write(line: Line): void {
    const state = this.#state;
    if (line.opencode === 'part') {
      if (line.part) state.parts.push(line.part);
    } else if (line.opencode === 'message') {
      state.info = line.info;
    } else if (line.opencode === 'end') {
      const { info, parts } = state;
      [state.info, state.parts] = [undefined, []];
      const created = info?.time?.created ?? line.created;
      this.#decode({ id: this.#idOf(line), created, info, parts, isLate: line.isLate }, line.isUndone);
    } else {
      this.#begin(line);
      for (const { info, parts = [] } of line.messages ?? [])
        this.#decode({ id: this.#idOf(info), created: info?.time?.created, info, parts });
    }
  }

  state(): OpenCodeState {
    return this.#state;
  }

  #begin({ info, origin }: Line): void {
    const { stringOf } = this.#context;
    const [started, version, parent] = [info?.time?.created, info?.version, stringOf(info?.parentID)];
    this.#state = { version, started, origin: stringOf(origin), isSubagent: parent !== undefined, parts: [] };
    this.#emit({
      type: 'session',
      sessionId: stringOf(info?.id),
      timestamp: started,
      cwd: stringOf(info?.directory),
      parentSession: parent ?? this.#state.origin,
      writerVersion: version,
    });
    const name = stringOf(info?.title);
    if (name && !PLACEHOLDER_TITLE.test(name))
      this.#emit({ type: 'session_info', id: `title:${name}`, name, side: true });
  }

  #decode(message: Message, isUndone = false): void {
    const copiedFrom = isCopy(message, this.#state) ? this.#state.origin : undefined;
    for (const event of this.#eventsOf(message)) {
      if (copiedFrom !== undefined) event.copiedFrom = copiedFrom;
      if (isUndone) event.side = true;
      this.#emit(event);
    }
    message.parts.forEach((part, at) => {
      if (!PART_TYPES.has(part.type)) this.#skip(`${message.id}:${at}:part`, 'part', part.type, part);
    });
  }

  #eventsOf(message: Message): LazyEvent[] {
    const [state, context] = [this.#state, this.#context];
    const { info, parts } = message;
    const isCommand = state.awaitsCommand && parts.length === 1 && parts[0]!.tool === 'bash';
    state.awaitsCommand = announcesCommand(message, context);
    if (state.awaitsCommand) return [];
    if (isCommand) return decodeCommand(message, context);
    // The parts of a damaged message are still read.
    const role = info ? info.role : parts.some(({ type }) => type?.startsWith('step-')) ? 'assistant' : 'user';
    if (!info?.metadata?.sessionID) {
      if (role === 'assistant') return decodeReply(message, state, context);
      if (role === 'user') return decodePrompt(message, state, context);
    }
    this.#skip(message.id, 'message', role, info!);
    return [];
  }

  #skip(id: string, what: string, type: string | undefined, { self }: Info | Part): void {
    const record = this.#context.parse(self);
    if (typeof record !== 'object' || record === null || Array.isArray(record))
      return this.#context.report('invalid-entry', `A ${what} is no JSON object, and was skipped.`);
    const kind = type === undefined ? what : `${what}/${type}`;
    this.#emit({ type: 'unknown', id, side: true, kind, entry: record as Record<string, unknown> });
  }

  #idOf(record: Line | Info | undefined): string {
    return this.#context.stringOf(record?.id) ?? '';
  }
}
