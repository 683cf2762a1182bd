// Collapses text that the reader has already seen, or that every run of a job repeats.
import type { Block, MessageEvent } from '../../transforms/events.js';
import { conventions } from '../../transforms/formats/conventions.js';
import { promptWords } from '../../transforms/rules/prompt-words.js';
import { sentMessage } from '../../transforms/formats/tool-actions.js';
import { contentText } from '../../transforms/rules/content.js';
import { hashText } from '../../transforms/rules/hash.js';

export const BOILERPLATE_TITLE = "the scheduler's instructions";

/** Directives for the channel, which are taken out of a reply before it is delivered. */
const DIRECTIVES = /\[\[[^[\]\n]{1,80}\]\]|<\/?final>/g;

const MAX_REMEMBERED = 100_000;

/** Follows the messages that a view shows. */
export class RepeatFolder {
  readonly #shown = new Set<number>();
  /** What the last reply said, and sent with a tool. */
  #said: string[] = [];

  /** One line to show in place of a message that repeats an earlier one; undefined for any other. */
  fold(message: MessageEvent): string | undefined {
    const { role, blocks, synthetic, duplicate } = message;
    if (role !== 'user' && role !== 'assistant') return undefined;
    const text = contentText(blocks);
    const calls = blocks.filter((block) => block.type === 'tool_use');
    const key = hashText(`${role} ${calls.map(({ name }) => name).join()} ${text}`);
    // The first copy may be on another branch, or outside what was asked for.
    if (duplicate && this.#shown.has(key))
      return `${role === 'user' ? 'prompt' : 'reply'} stored again, and counted once`;
    if (this.#shown.size === MAX_REMEMBERED) this.#shown.clear();
    this.#shown.add(key);
    const isMirror = synthetic && blocks.every(({ type }) => type === 'text');
    if (isMirror && this.#said.includes(comparable(text))) return 'delivered as above';
    const sent = calls.map(({ name, input }) => sentMessage(name, input)?.text ?? '');
    if (!synthetic) this.#said = role === 'user' ? [] : [text, ...sent].map(comparable).filter(Boolean);
    return undefined;
  }
}

/** A cron job's own words, apart from what the scheduler adds to every run. Any other message has only blocks. */
export function splitBoilerplate(message: MessageEvent): { blocks: Block[]; boilerplate?: string } {
  const [, boilerplate] = (message.origin === 'cron' && conventions.splitCronPrompt(contentText(message.blocks))) || [];
  if (!boilerplate) return { blocks: message.blocks };
  const others = message.blocks.filter(({ type }) => type !== 'text');
  return { blocks: [{ type: 'text', text: promptWords(message) }, ...others], boilerplate };
}

function comparable(text: string): string {
  return text.replace(DIRECTIVES, '').replace(/\s+/g, ' ').trim();
}
