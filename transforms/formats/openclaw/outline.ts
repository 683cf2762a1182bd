// The fields of an entry that totals need. The same functions that read whole entries say what they mean.
import type { JsonObject } from '../../json-fields.js';
import type { LineMeaning, Outline } from '../format.js';
import { OTHER_SPELLINGS } from '../stored-usage.js';
import { isEntryType, kindOf, readReply, SNAPSHOT_CUSTOM_TYPE, SPEND_CUSTOM_TYPE } from './entry-fields.js';
import { HEARTBEAT_HINT } from './prompt.js';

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
  },
  labels: [
    ['type'],
    ['customType'],
    ['message', 'role'],
    ['message', 'provider'],
    ['message', 'model'],
    [...USAGE, 'cost', 'totalOrigin'],
  ],
  rare: [
    ...['traceSchema', 'provider', 'model', 'usage'].map((key) => [key]),
    ['message', 'openclawDeliveryMirror'],
    ...OTHER_SPELLINGS.map((key) => [...USAGE, key]),
  ],
  meaningOf,
  heartbeatHint: HEARTBEAT_HINT,
  ids: { id: 'id', type: 'type', isPlainEntry: (type) => isEntryType(type) && type !== 'session' },
};

function meaningOf(entry: JsonObject): LineMeaning | undefined {
  const kind = kindOf(entry);
  if (kind === 'message') return meaningOfMessage(entry, entry.message as JsonObject);
  const isPlain =
    kind === 'custom'
      ? entry.customType !== SNAPSHOT_CUSTOM_TYPE && entry.customType !== SPEND_CUSTOM_TYPE
      : isEntryType(kind) && kind !== 'session' && kind !== 'model_change' && kind !== 'session_info';
  return isPlain ? { kind: 'entry' } : undefined;
}

function meaningOfMessage(entry: JsonObject, message: JsonObject): LineMeaning {
  if (message.role !== 'assistant') return { kind: message.role === 'user' ? 'prompt' : 'entry' };
  const reply = readReply(entry, message);
  return { kind: 'reply', reply, zeroCost: reply.usage?.cost };
}
