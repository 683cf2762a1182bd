// What the formats that join a reply from several lines share: the events that wait for it are part of a checkpoint.
import * as z from 'zod/mini';
import type { MessageEvent, TranscriptEvent } from '../events.js';
import { isObject, type JsonObject } from '../json-fields.js';

/** More than follow from any one reply. It bounds the memory that a log with no end of a reply can take. */
export const MAX_HELD_EVENTS = 2000;

export const heldEvent = copyOf<TranscriptEvent>((value) => typeof value.type === 'string');

export const heldMessage = copyOf<MessageEvent>((value) => Array.isArray(value.blocks));

/** A decoder mutates what it holds, and the checkpoint may be resumed from again. */
function copyOf<Event>(isValid: (value: JsonObject) => boolean) {
  return z.pipe(
    z.custom<Event>((value) => isObject(value) && isValid(value)),
    z.transform((event: Event) => structuredClone(event)),
  );
}

export function hasToolCall({ blocks }: MessageEvent): boolean {
  return blocks.some(({ type }) => type === 'tool_use');
}
