// How OpenClaw records the start of a turn, and a turn that failed without a reply.
import { build } from '../../fields/project.js';
import type { LazyEvent, LazyMessage } from '../../lazy-events.js';
import { contentText } from '../../rules/content.js';
import { readPrompt } from './prompt.js';

const CRON_TAG = /^\[cron:(?:[^[\]\n]|\[[^[\]\n]*\]){0,300}\]\s*/;
/** The scheduler adds the time to a job's own words, and standing instructions after that. */
const CRON_BOILERPLATE = '\nCurrent time: ';

const FAILURE = { error: 'text', runId: 'text' } as const;

export interface RunFailure {
  error: string;
  runId: string | undefined;
  /** A run leaves one such entry at most. The other kind is for one attempt, and a retry can follow. */
  isFinal?: true;
}

/** What was asked, without envelopes or a scheduler's boilerplate. */
export function promptWords({ blocks, provenance }: LazyMessage): string {
  const { words, cronName } = readPrompt(contentText(blocks), provenance);
  if (cronName === undefined) return words;
  const job = splitCronPrompt(words)[0].replace(CRON_TAG, '');
  return job === '' ? cronName : `${cronName}: ${job}`;
}

export function splitCronPrompt(text: string): [job: string, boilerplate: string] {
  const end = text.lastIndexOf(CRON_BOILERPLATE);
  return end < 0 ? [text, ''] : [text.slice(0, end).trimEnd(), text.slice(end).trim()];
}

/** Why a run failed, if this entry says that one did. */
export function runFailureIn(event: LazyEvent): RunFailure | undefined {
  if (event.type === 'custom') {
    if (event.customType !== 'openclaw:prompt-error') return undefined;
    const { error = '', runId } = build(FAILURE, event.data);
    return { error, runId };
  }
  if (event.type !== 'custom_message' && event.type !== 'message') return undefined;
  if (event.customType !== 'run-failed-before-reply') return undefined;
  const { error, runId } = build(FAILURE, event.details);
  return { error: error || contentText(event.blocks), runId, isFinal: true };
}
