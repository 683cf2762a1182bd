// Follows one session call by call: how large the context was, what entered it, and what came between the calls.
import type { MessageEvent, ToolUseBlock, TranscriptEvent, Usage, UsageEvent } from '../../../transforms/events.js';
import { describeCall } from '../../../transforms/formats/tool-actions.js';
import { contextOf, isOnContext, noteCacheUse } from '../../../transforms/rules/cache-misses.js';
import { clip } from '../../../transforms/rules/clip.js';
import { contentText } from '../../../transforms/rules/content.js';
import { readTime } from '../../../transforms/rules/time.js';
import { ToolPairing } from '../../../transforms/rules/tool-pairing.js';
import { TurnCounter } from '../../../transforms/rules/turns.js';

const INPUT_LENGTH = 200;

/** Where the context's growth does not show a text's size. */
const CHARACTERS_PER_TOKEN = 4;
/** Providers scale an image down to about this many tokens. */
const IMAGE_TOKENS = 1500;

export interface TracedOutput {
  tool: string;
  input: string;
  turn: number;
  tokens: number;
}

export interface TracedCall {
  time: number | undefined;
  turn: number;
  conversation: number;
  model: string | undefined;
  usage: Usage;
  context: number;
  missedTokens: number;
  /** What came between the call before and this one. */
  after: 'reset' | 'compaction' | 'thinking' | undefined;
  /** The tool outputs that it was the first to be given. */
  outputs: TracedOutput[];
}

export class Trace {
  /** Not those of sub-agents, which have contexts of their own. */
  readonly calls: TracedCall[] = [];
  readonly #counter = new TurnCounter();
  readonly #pairing = new ToolPairing<ToolUseBlock>();
  readonly #cache = { context: 0, hasCache: false };
  #after: TracedCall['after'];
  #outputs: TracedOutput[] = [];
  /** The tokens, by their length, of all that was added since the last call but its own reply. */
  #added = 0;

  write(event: TranscriptEvent): void {
    this.#counter.write(event);
    if (event.parentToolUseId !== undefined || ('duplicate' in event && event.duplicate)) return;
    const call = this.#pairing.follow(event, (block) => block);
    if (event.type === 'reset' || event.type === 'compaction') {
      if (event.type === 'reset') this.#cache.context = 0;
      if (this.#after !== 'reset') this.#after = event.type;
      this.#outputs = [];
    } else if (event.type === 'thinking_level_change') {
      this.#after ??= 'thinking';
    } else if (isOnContext(event)) {
      this.#addCall(event, event.usage);
    } else if ((event.type === 'message' && event.role !== 'assistant') || event.type === 'tool_result') {
      const images = event.blocks.filter(({ type }) => type === 'image').length;
      const tokens = contentText(event.blocks).length / CHARACTERS_PER_TOKEN + images * IMAGE_TOKENS;
      this.#added += tokens;
      if (!call) return;
      const input = clip(describeCall(call.name, call.input), INPUT_LENGTH);
      this.#outputs.push({ tool: call.name, input, turn: this.#counter.turn, tokens });
    }
  }

  #addCall({ timestamp, model }: MessageEvent | UsageEvent, usage: Usage): void {
    const [last, context] = [this.calls.at(-1), contextOf(usage)];
    // The growth of the context measures what was added, unless something else changed too. No token is shorter than
    // a character or so, which bounds the error then.
    const growth = last && !this.#after ? context - last.context - last.usage.output : 0;
    const scale = growth > 0 && this.#added > 0 ? Math.min(CHARACTERS_PER_TOKEN, growth / this.#added) : 1;
    for (const output of this.#outputs) output.tokens = Math.min(context, output.tokens * scale);
    const { turn, conversation } = this.#counter;
    const missedTokens = noteCacheUse(this.#cache, usage);
    const [time, after, outputs] = [readTime(timestamp), this.#after, this.#outputs];
    this.calls.push({ time, turn, conversation, model, usage, context, missedTokens, after, outputs });
    [this.#after, this.#outputs, this.#added] = [undefined, [], 0];
  }
}
