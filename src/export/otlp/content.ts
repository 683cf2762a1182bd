// The words of spans, which are sent only on request, and always redacted.
import type { Block, TranscriptEvent } from '../../../transforms/events.js';
import { Redactor } from '../../../transforms/redact/redactor.js';
import { promptWords } from '../../../transforms/rules/prompt-words.js';
import { timeOf } from '../../../transforms/rules/time.js';
import { ToolPairing } from '../../../transforms/rules/tool-pairing.js';
import { isPrompt } from '../../../transforms/rules/turns.js';
import { detailsOf } from '../../reports/turns/turn-details.js';
import { identityOf } from '../../scan/tables/tool-identity.js';
import { cannotRead, type Problem } from '../../sources/problems.js';
import { sourceName } from '../../sources/source.js';
import { readSession } from '../../store/sessions/read-session.js';
import type { StoredSession } from '../../store/sessions/stored-session.js';
import type { SessionSpan } from './traces.js';

/** Of one text, in characters. Collectors refuse large requests whole. */
const MAX_LENGTH = 16_000;

/** Adds it to the spans, which are all of this session. Returns the problem if its log could not be read. */
export async function addContent(stored: StoredSession, spans: SessionSpan[]): Promise<Problem[]> {
  const writer = new ContentWriter(spans);
  try {
    const batches = readSession(stored, 'all', { onEntry: (entry, turn) => writer.write(entry, turn) });
    while (!(await batches.next()).done);
    return [];
  } catch (error) {
    return [cannotRead(sourceName(stored.session.source), error)];
  }
}

class ContentWriter {
  readonly #turns = new Map<number, SessionSpan>();
  readonly #replies = new Map<number | undefined, SessionSpan>();
  readonly #tools = new Map<number, SessionSpan>();
  readonly #pairing = new ToolPairing<SessionSpan | undefined>();
  readonly #redactor = new Redactor();

  constructor(spans: SessionSpan[]) {
    for (const span of spans) {
      const { subject, error } = span;
      if (!subject) continue;
      if ('reply' in subject) this.#replies.set(subject.reply, span);
      else if ('tool' in subject) this.#tools.set(subject.tool, span);
      else {
        if (subject.turn.number > 0) this.#turns.set(subject.turn.number, span);
        if (error) error.message = this.#redactor.redact(detailsOf(subject.turn).turn.error);
      }
    }
  }

  write(entry: TranscriptEvent, turn: number): void {
    if (entry.type === 'tool_result') {
      const span = this.#pairing.close(entry.toolUseId);
      if (span) span.attributes['gen_ai.tool.call.result'] = this.#safe(textOf(entry.blocks));
    }
    if (entry.type !== 'message' || entry.duplicate) return;
    const root = entry.parentToolUseId === undefined ? this.#turns.get(turn) : undefined;
    if (root && isPrompt(entry)) root.attributes['gen_ai.input.messages'] = this.#messages('user', promptWords(entry));
    if (entry.role !== 'assistant') return;

    for (const [at, block] of entry.blocks.entries()) {
      if (block.type !== 'tool_use') continue;
      const span = this.#tools.get(identityOf(block, entry, at));
      this.#pairing.open(block.id, span);
      if (span) span.attributes['gen_ai.tool.call.arguments'] = this.#safe(block.input ?? {});
    }
    const text = textOf(entry.blocks);
    const reason = entry.blocks.some(({ type }) => type === 'tool_use') ? 'tool_call' : (entry.stopReason ?? 'stop');
    // A turn is left with its last.
    for (const span of text ? [root, this.#replies.get(timeOf(entry.timestamp))] : [])
      if (span) span.attributes['gen_ai.output.messages'] = this.#messages('assistant', text, reason);
  }

  #messages(role: string, text: string, reason?: string): string {
    return JSON.stringify([{ role, parts: [{ type: 'text', content: this.#safe(text) }], finish_reason: reason }]);
  }

  /** Redacted before it is cut, so that no half of a secret is left. */
  #safe(value: unknown): string {
    const masked = this.#redactor.redact(value);
    const text = typeof masked === 'string' ? masked : JSON.stringify(masked);
    // Through bytes, since a slice would keep the whole text alive, and may end in half a character.
    return text.length > MAX_LENGTH ? `${Buffer.from(text.slice(0, MAX_LENGTH)).toString()}…` : text;
  }
}

function textOf(blocks: Block[]): string {
  return blocks.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n');
}
