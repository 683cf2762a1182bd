// The fields of an entry that totals need. The same functions that read whole entries say what they mean.
import type { JsonObject } from '../../json-fields.js';
import { hasFailed } from '../../rules/usage.js';
import type { LineMeaning, Outline } from '../format.js';
import { OTHER_SPELLINGS } from '../stored-usage.js';
import { isEntryType, kindOf, readReply, SNAPSHOT_CUSTOM_TYPE, SPEND_CUSTOM_TYPE } from './entry-fields.js';
import { HEARTBEAT_HINT } from './prompt.js';
import { ROLES, type EntryType } from './schemas.js';

/** These tell the index more than their time. */
const DECODED_TYPES = new Set<EntryType>(['session', 'model_change', 'session_info', 'reset', 'usage']);

const USAGE = ['message', 'usage'];

export const openClawOutline: Outline = {
  numbers: {
    time: ['timestamp'],
    callTime: ['message', 'timestamp'],
    input: [...USAGE, 'input'],
    output: [...USAGE, 'output'],
    cacheRead: [...USAGE, 'cacheRead'],
    cacheWrite: [...USAGE, 'cacheWrite'],
    cost: [...USAGE, 'cost', 'total'],
    cacheWrite1h: [...USAGE, 'cacheWrite1h'],
    response: ['message', 'responseId'],
    promptKey: ['message', 'idempotencyKey'],
  },
  labels: [
    ['type'],
    ['customType'],
    ['message', 'role'],
    ['message', 'provider'],
    ['message', 'model'],
    ['message', 'responseModel'],
    ['message', 'api'],
    ['message', 'stopReason'],
    [...USAGE, 'cost', 'totalOrigin'],
  ],
  rare: [
    ...['traceSchema', 'provider', 'model', 'usage'].map((key) => [key]),
    ['message', 'openclawDeliveryMirror'],
    ['message', '__openclaw', 'mirrorOrigin'],
    ['message', '__openclaw', 'mirrorIdentity'],
    [...USAGE, 'cost', 'totalFromProvider'],
    ...OTHER_SPELLINGS.map((key) => [...USAGE, key]),
  ],
  meaningOf,
  heartbeatHint: HEARTBEAT_HINT,
  ids: { id: 'id', type: 'type', isPlainEntry: (type) => isEntryType(type) && type !== 'session' && type !== 'usage' },
};

function meaningOf(entry: JsonObject): LineMeaning | undefined {
  const kind = kindOf(entry);
  if (kind === 'message') return meaningOfMessage(entry, entry.message as JsonObject);
  const isPlain =
    kind === 'custom'
      ? entry.customType !== SNAPSHOT_CUSTOM_TYPE && entry.customType !== SPEND_CUSTOM_TYPE
      : isEntryType(kind) && !DECODED_TYPES.has(kind);
  return isPlain ? { kind: 'entry' } : undefined;
}

function meaningOfMessage(entry: JsonObject, message: JsonObject): LineMeaning | undefined {
  if (message.role !== 'assistant') {
    return message.usage === undefined ? { kind: message.role === 'user' ? 'prompt' : 'entry' } : undefined;
  }
  const { usage, ...reply } = readReply(entry, message);
  const { api, responseModel, stopReason } = ROLES.assistant.parse(message);
  const mayBeEmpty = reply.synthetic || hasFailed(stopReason);
  return { kind: 'reply', reply: { ...reply, api, responseModel }, zeroCost: usage?.cost, mayBeEmpty };
}
