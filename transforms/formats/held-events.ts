// Schemas for buffered events. A format that joins a reply from several lines stores those that wait for it in its
// checkpoint.
import * as z from 'zod/mini';
import type { Text } from '../fields/span.js';
import { isObject, type JsonObject } from '../json-fields.js';
import type { LazyEvent, LazyMessage } from '../lazy-events.js';

/** More than follow from any one reply. It bounds the memory that a log with no end of a reply can take. */
export const MAX_HELD_EVENTS = 2000;

// Marked pure, so that a bundle with a decoder and no checkpoints can leave zod out.
export const heldEvent = /* @__PURE__ */ copyOf<LazyEvent>((value) => typeof value.type === 'string');

export const heldMessage = /* @__PURE__ */ copyOf<LazyMessage>((value) => Array.isArray(value.blocks));

/** It may be a span while it is held, and is stored as a string. */
export const heldText = /* @__PURE__ */ z.custom<Text>((value) => typeof value === 'string');

/** A decoder mutates what it holds, and the checkpoint may be resumed from again. */
function copyOf<Event>(isValid: (value: JsonObject) => boolean) {
  return z.pipe(
    z.custom<Event>((value) => isObject(value) && isValid(value)),
    z.transform((event: Event) => structuredClone(event)),
  );
}

export function hasToolCall({ blocks }: LazyMessage): boolean {
  return blocks.some(({ type }) => type === 'tool_use');
}
