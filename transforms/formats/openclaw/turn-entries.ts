// How OpenClaw records the start of a turn, and a turn that failed without a reply.
import { build } from '../../fields/project.js';
import type { LazyEvent } from '../../lazy-events.js';
import { contentText } from '../../rules/content.js';
import type { RunFailure } from '../conventions.js';

const CRON_TAG = /^\[cron:(?:[^[\]\n]|\[[^[\]\n]*\]){0,300}\]\s*/;
/** The scheduler adds the time to a job's own words, and standing instructions after that. */
const CRON_BOILERPLATE = '\nCurrent time: ';

const FAILURE = { error: 'text', runId: 'text' } as const;

export function splitCronPrompt(text: string): [job: string, boilerplate: string] {
  const end = text.lastIndexOf(CRON_BOILERPLATE);
  const [job, boilerplate] = end < 0 ? [text, ''] : [text.slice(0, end).trimEnd(), text.slice(end).trim()];
  return [job.replace(CRON_TAG, ''), boilerplate];
}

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
