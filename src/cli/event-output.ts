// How the commands that give events show them.
import type { TranscriptEvent } from '../../transforms/events.js';
import { jsonView, type EventView } from '../render/view.js';
import type { Flags, Values } from './command.js';
import { formatFlags, formatOf, screenOf } from './format.js';
import { print } from './output.js';

const FORMATS = ['text', 'json'] as const;

export const eventFlags = {
  ...formatFlags(FORMATS),
  full: { help: 'Do not fold long output' },
  images: { help: 'Keep the base64 data of images in events' },
} as const satisfies Flags;

export interface EventOutput {
  format: (typeof FORMATS)[number];
  /** Whether the events should carry image data. */
  imageData: boolean;
  write(events: Iterable<TranscriptEvent>): Promise<void>;
  finish(): Promise<void>;
}

export async function openEventOutput(
  values: Values<typeof eventFlags>,
  fallback: 'text' | 'json',
): Promise<EventOutput> {
  const format = formatOf(values, FORMATS, fallback);
  const screen = screenOf(values);
  const view: EventView =
    format === 'json' ? jsonView : new (await import('../render/conversation.js')).ConversationView(screen, values);
  return {
    format,
    imageData: values.images === true,
    write(events) {
      let text = '';
      for (const event of events) text += view.render(event);
      return print(text);
    },
    finish: () => print(view.finish()),
  };
}
