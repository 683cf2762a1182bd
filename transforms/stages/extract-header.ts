import { defineStage, onCopies, type StageFactory } from '../define-stage.js';
import { stringOf } from '../fields/span.js';
import { conventions } from '../formats/conventions.js';
import { readPrompt } from '../rules/prompt-words.js';
import { defined } from '../json-fields.js';
import type { LazyEvent, LazyMessage } from '../lazy-events.js';
import {
  headerStartsNewSession,
  isEntry,
  noFacts,
  noteCopy,
  noteHeader,
  noteModel,
  noteName,
  notePrompt,
  noteReply,
  titleOf,
  type SessionFacts,
} from '../rules/session-facts.js';
import { timeOf } from '../rules/time.js';
import type { Emit, Stage } from '../stage.js';
import { headerState } from '../state-schemas.js';

export interface HeaderOptions {
  /** The session's id until a header gives one, such as the name of its file. */
  sessionId?: string | undefined;
}

/** Stamps the session's id, cwd and version on every event, the current model on replies that name none, and the title. */
export const extractHeader: StageFactory<HeaderOptions> = defineStage<SessionFacts, HeaderOptions>({
  name: 'extractHeader',
  stateSchema: headerState,
  create: (emit, state, options) => onCopies(createHeaderStage(emit as Emit<LazyEvent>, options, state)),
});

/** Mutates the events that it is given. */
export function createHeaderStage(
  emit: Emit<LazyEvent>,
  options: HeaderOptions,
  state?: SessionFacts,
): Stage<LazyEvent, SessionFacts> {
  let facts = state ? { ...noFacts(), ...state } : noFacts(options.sessionId);

  function write(event: LazyEvent): void {
    if (event.type === 'session' && headerStartsNewSession(facts)) facts = noFacts();
    const title = titleOf(facts);
    learnFrom(facts, event);
    if (facts.id !== undefined) event.sessionId = facts.id;
    if (facts.cwd !== undefined) event.cwd = facts.cwd;
    if (facts.version !== undefined) event.version = facts.version;
    if (titleOf(facts) !== title) event.title = titleOf(facts) ?? '';
    emit(event);
  }

  return { write, finish() {}, state: () => defined(facts) };
}

/** The session's own model writes these. */
const SUMMARIES = new Set<unknown>(['compaction', 'branch_summary']);

/** Updates the facts, and gives a message its `origin` or its model. The index learns from events the same way. */
export function learnFrom(facts: SessionFacts, event: LazyEvent): void {
  if (event.parentToolUseId !== undefined) {
    // A sub-agent's task and model say nothing about the session.
    if (event.type === 'message' && event.role === 'user') event.origin = 'subagent';
  } else if (event.type === 'message') {
    learnFromMessage(facts, event);
  } else if (event.type === 'session') {
    noteHeader(facts, { ...event, id: event.sessionId ?? stringOf(event.id) }, timeOf(event.timestamp));
    facts.version = event.version;
  } else if (event.type === 'model_change') {
    noteModel(facts, event);
  } else if (event.type === 'custom') {
    const announced = conventions.modelIn(event.customType, event.data);
    if (announced) noteModel(facts, announced);
  } else if (event.type === 'session_info') {
    noteName(facts, event.name);
  } else if (event.type === 'usage' && event.model === undefined && SUMMARIES.has(event.kind)) {
    Object.assign(event, defined({ provider: facts.provider, model: facts.model }));
  }
  if (event.copiedFrom !== undefined && isEntry(event)) noteCopy(facts, event.copiedFrom, timeOf(event.timestamp));
}

function learnFromMessage(facts: SessionFacts, message: LazyMessage): void {
  if (message.role === 'assistant') {
    const { provider, model } = noteReply(facts, message);
    if (provider !== undefined) message.provider = provider;
    if (model !== undefined) message.model = model;
  } else if (message.role === 'user') {
    const prompt = readPrompt(message);
    // A format may know better than the text can tell.
    prompt.origin = message.origin ?? prompt.origin;
    notePrompt(facts, prompt, timeOf(message.timestamp));
    message.origin = prompt.origin;
  }
}
