// Output for the commands that print events.
import type { TranscriptEvent } from '../../../transforms/events.js';
import { JsonLines } from '../../render/json-lines.js';
import { jsonView, type EventView } from '../../render/view.js';
import type { Flags, Values } from '../command.js';
import { ConversationCount } from './conversation-count.js';
import { formatFlags, formatOf, screenOf } from '../flags/format.js';
import { print } from './streams.js';
import { openRedaction, redactFlags } from '../flags/redaction.js';

const FORMATS = ['text', 'json', 'markdown', 'html'] as const;

export const eventFlags = {
  ...formatFlags(FORMATS),
  full: { help: 'Do not fold long output' },
  images: { help: 'Keep the base64 data of images in events' },
  ...redactFlags,
} as const satisfies Flags;

export interface EventOutput {
  format: (typeof FORMATS)[number];
  /** Whether the events should carry image data. */
  imageData: boolean;
  /** Whether it never reads the text of events, so that they may hold spans. */
  takesSpans: boolean;
  write(events: Iterable<TranscriptEvent>): Promise<void>;
  finish(): Promise<void>;
}

export async function openEventOutput(
  values: Values<typeof eventFlags>,
  fallback: 'text' | 'json',
  { isLive = false } = {},
): Promise<EventOutput> {
  const format = formatOf(values, FORMATS, fallback);
  const view = await viewOf(format, values, isLive);
  const redaction = await openRedaction(values);
  // Redaction and a terminal's escaping have to see the text.
  const lines = format !== 'json' || redaction.isOn || process.stdout.isTTY ? undefined : new JsonLines();
  const spanned = format === 'html' || format === 'markdown' ? new ConversationCount() : undefined;
  return {
    format,
    takesSpans: lines !== undefined,
    imageData: values.images === true || format === 'html',
    write(events) {
      if (lines) {
        for (const event of events) lines.add(event);
        return print(lines.take());
      }
      const texts: string[] = [];
      for (const event of events) {
        spanned?.add(event);
        // A secret can be split between two deltas. Their text follows whole, in the message.
        if (!(redaction.isOn && event.type === 'delta')) texts.push(view.render(redaction.mask(event)));
      }
      return print(texts.join(''));
    },
    async finish() {
      await print(view.finish());
      spanned?.warn();
      redaction.report();
    },
  };
}

async function viewOf(
  format: EventOutput['format'],
  values: Values<typeof eventFlags>,
  isLive: boolean,
): Promise<EventView> {
  const screen = screenOf(values);
  if (format === 'json') return jsonView;
  if (format === 'text')
    return new (await import('../../render/text/conversation.js')).ConversationView(screen, { ...values, isLive });
  const markup =
    format === 'html'
      ? (await import('../../render/html/conversation.js')).htmlMarkup
      : (await import('../../render/markdown/conversation.js')).markdownMarkup;
  return new (await import('../../render/document.js')).DocumentView(markup, screen.calendar);
}
