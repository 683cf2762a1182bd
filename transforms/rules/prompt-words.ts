// What a prompt asks, whichever program wrapped it.
import { conventions } from '../formats/conventions.js';
import type { LazyMessage } from '../lazy-events.js';
import { contentText } from './content.js';
import type { Prompt } from './prompt.js';

export function readPrompt({ blocks, provenance, origin }: LazyMessage): Prompt {
  const text = contentText(blocks);
  const prompt = conventions.readPrompt(text, provenance) ?? { origin: 'person', words: text };
  // A person's whole prompt can be one tagged block.
  if (origin === 'person' && text.trimEnd().endsWith('>')) prompt.words ||= text;
  return prompt;
}

/** Without envelopes or a scheduler's boilerplate. */
export function promptWords(message: LazyMessage): string {
  const { words, cronName } = readPrompt(message);
  if (cronName === undefined) return words;
  const [job] = conventions.splitCronPrompt(words) ?? [words];
  return job === '' ? cronName : `${cronName}: ${job}`;
}
