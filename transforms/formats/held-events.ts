// What the formats that join a reply from several lines share: the events that wait for it are part of a checkpoint.
import * as z from 'zod/mini';
import type { MessageEvent, TranscriptEvent } from '../events.js';
import { isObject } from '../json-fields.js';

/** More than follow from any one reply. It bounds the memory that a log with no end of a reply can take. */
export const MAX_HELD_EVENTS = 2000;

export const heldEvent = z.custom<TranscriptEvent>((value) => isObject(value) && typeof value.type === 'string');

export const heldMessage = z.custom<MessageEvent>((value) => isObject(value) && Array.isArray(value.blocks));

export function hasToolCall({ blocks }: MessageEvent): boolean {
  return blocks.some(({ type }) => type === 'tool_use');
}
