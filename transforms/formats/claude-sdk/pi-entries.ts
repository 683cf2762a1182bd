// The entries that SDK messages become, in the form that Pi stores.
import type { Usage } from '../../events.js';
import { defined, type JsonObject } from '../../json-fields.js';
import { isoTime } from '../../rules/time.js';
import { NO_TOKENS } from '../../rules/usage.js';
import { SPEND_CUSTOM_TYPE, type Spend } from '../openclaw/entry-fields.js';

export const SDK_PROVIDER = 'anthropic';
export const SDK_API = 'anthropic-messages';

export interface EntryPlace {
  id?: string | undefined;
  time?: number | undefined;
}

export function entryOf(type: string, { id, time }: EntryPlace, fields: JsonObject): JsonObject {
  return defined({ type, id, timestamp: isoTime(time), ...fields });
}

export function messageEntry(place: EntryPlace, message: JsonObject): JsonObject {
  return entryOf('message', place, { message: defined({ timestamp: place.time, ...message }) });
}

/** The SDK prices a turn, not a reply. Pi needs every part of a cost, and a cost of zero reads as unpriced. */
export function replyFields(model: string | undefined, content: unknown[], usage: Usage = NO_TOKENS): JsonObject {
  const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 };
  return { role: 'assistant', content, api: SDK_API, provider: SDK_PROVIDER, model, usage: { ...usage, cost } };
}

export function spendEntry(place: EntryPlace, spend: Spend): JsonObject {
  return entryOf('custom', place, { customType: SPEND_CUSTOM_TYPE, data: spend });
}
