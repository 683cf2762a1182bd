// A program's conventions within ordinary events, such as the envelope around a prompt. They are recognized by content
// alone, because stages do not know an event's format, and a harness's conventions also appear in the logs of programs
// that it runs.
import type { Text } from '../fields/span.js';
import type { LazyBlock, LazyEvent, LazyMessage, LazyResult, LazyToolUse } from '../lazy-events.js';
import type { Prompt } from '../rules/prompt.js';
import type { ModelName } from '../rules/session-facts.js';
import { openClawConventions } from './openclaw/conventions.js';

/** Each gives undefined for what is not its program's. */
export interface Conventions {
  /** Who wrote a user message, and its words without envelopes. */
  readPrompt(text: string, provenance: string | undefined): Prompt | undefined;
  /** A cheap test, before a prompt's text is built. */
  mayBeHeartbeat(blocks: LazyBlock[]): true | undefined;
  /** A reply that the program delivers to no one. */
  meansSilence(text: Text): true | undefined;
  /** A scheduled job's own words, and what its scheduler adds to every run. */
  splitCronPrompt(text: string): [job: string, boilerplate: string] | undefined;
  /** The model that a `custom` event announces. */
  modelIn(customType: unknown, data: unknown): ModelName | undefined;
  /** Why a run failed, if this entry says that one did. */
  runFailureIn(event: LazyEvent): RunFailure | undefined;
  /** The real call, where the stored one only wraps it. */
  unwrapCall(call: LazyToolUse): LazyToolUse | undefined;
  /** Makes the result of such a call that of the real one. */
  unwrapResult(result: LazyResult): true | undefined;
  /** The record of an inner call, which stands between a wrapped call and its result and repeats both. */
  readNestedCall(message: LazyMessage): { parentId: Text; hasFailed: boolean } | undefined;
  /** The time that a parsed record keeps when it is copied, where its event has no field for that. */
  ownTimeIn(record: unknown): number | undefined;
  /** That one program ran another's turns, with the other's id for the session if the event has it. */
  linkIn(event: LazyEvent): Link | undefined;
}

export interface RunFailure {
  error: string;
  runId: string | undefined;
  /** A run leaves one such entry at most. The other kind is for one attempt, and a retry can follow. */
  isFinal?: true;
}

/** `threads` are the sessions that this one's turns ran in, and `hosts` those that this one ran turns for. */
export type Link = [among: 'threads' | 'hosts', id: string | undefined];

const CONVENTIONS: Conventions[] = [openClawConventions];

type Hook = (...args: never[]) => unknown;

/** The programs are asked in turn. */
function firstAnswer<Name extends keyof Conventions>(name: Name): Conventions[Name] {
  const hooks: Hook[] = CONVENTIONS.map((conventions) => conventions[name]);
  return hooks.reduce(
    (first, next) =>
      (...args) =>
        first(...args) ?? next(...args),
  ) as Conventions[Name];
}

export const conventions: Conventions = {
  readPrompt: firstAnswer('readPrompt'),
  mayBeHeartbeat: firstAnswer('mayBeHeartbeat'),
  meansSilence: firstAnswer('meansSilence'),
  splitCronPrompt: firstAnswer('splitCronPrompt'),
  modelIn: firstAnswer('modelIn'),
  runFailureIn: firstAnswer('runFailureIn'),
  unwrapCall: firstAnswer('unwrapCall'),
  unwrapResult: firstAnswer('unwrapResult'),
  readNestedCall: firstAnswer('readNestedCall'),
  ownTimeIn: firstAnswer('ownTimeIn'),
  linkIn: firstAnswer('linkIn'),
};
