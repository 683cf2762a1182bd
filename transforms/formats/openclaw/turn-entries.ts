// How OpenClaw records the start of a turn, and a turn that failed without a reply.
import { build } from '../../fields/project.js';
import type { LazyEvent, LazyMessage } from '../../lazy-events.js';
import { contentText } from '../../rules/content.js';
import { readPrompt } from './prompt.js';

const CRON_TAG = /^\[cron:(?:[^[\]\n]|\[[^[\]\n]*\]){0,300}\]\s*/;
/** The scheduler adds the time to a job's own words, and standing instructions after that. */
const CRON_BOILERPLATE = '\nCurrent time: ';

const FAILURE = { error: 'text' } as const;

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

/** Why the turn failed, if this entry says that it did. */
export function turnFailureIn(event: LazyEvent): string | undefined {
  if (event.type === 'custom') {
    return event.customType === 'openclaw:prompt-error' ? (build(FAILURE, event.data).error ?? '') : undefined;
  }
  if (event.type !== 'custom_message' && event.type !== 'message') return undefined;
  if (event.customType !== 'run-failed-before-reply') return undefined;
  return build(FAILURE, event.details).error || contentText(event.blocks);
}
