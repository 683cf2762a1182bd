// What a stored entry means, apart from its text. The decoder and the scanner both read entries through these.
import type { Usage } from '../../events.js';
import { asObject, asText, isObject, type JsonObject } from '../../json-fields.js';
import type { Header, ModelName } from '../../rules/session-facts.js';
import { readTime } from '../../rules/time.js';
import { asAmount, isCall } from '../../rules/usage.js';
import { asCount, readUsage } from '../stored-usage.js';
import { ENTRIES, type EntryType } from './schemas.js';

export type EntryKind = EntryType | 'unknown' | 'trajectory' | 'invalid';

export interface Reply extends ModelName {
  usage: Usage | undefined;
  synthetic: boolean;
}

export interface Spend extends ModelName {
  usage: Usage;
  pricedCalls: number;
}

/** The `customType` under which a run stores spend that belongs to no one message. */
export const SPEND_CUSTOM_TYPE = 'clawparse.usage';
export const SNAPSHOT_CUSTOM_TYPE = 'model-snapshot';

const knownTypes = new Set<unknown>(Object.keys(ENTRIES));

export function isEntryType(type: unknown): type is EntryType {
  return knownTypes.has(type);
}

export function kindOf(entry: JsonObject): EntryKind {
  if (entry.traceSchema !== undefined) return 'trajectory';
  if (entry.type === 'message') return roleOf(entry) === undefined ? 'invalid' : 'message';
  if (entry.type === undefined && roleOf(entry) !== undefined) return 'message';
  if (entry.type === 'usage' && !isObject(entry.usage)) return 'unknown';
  return isEntryType(entry.type) ? entry.type : 'unknown';
}

export function roleOf(entry: JsonObject): string | undefined {
  return isObject(entry.message) ? asText(entry.message.role) : undefined;
}

/** When the message was made. Copies of it keep this time, whatever their entries say. */
export function messageTime(entry: JsonObject): number | undefined {
  return isObject(entry.message) ? readTime(entry.message.timestamp) : undefined;
}

/** When the entry was stored. */
export function entryTime(entry: JsonObject): number | undefined {
  return readTime(entry.timestamp) ?? messageTime(entry);
}

export function readHeader(entry: JsonObject): Header {
  return {
    id: asText(entry.id),
    cwd: asText(entry.cwd),
    parentSession: asText(entry.parentSession) ?? asText(entry.branchedFrom),
    ...readModelName(entry),
  };
}

export function readModelName(holder: JsonObject): ModelName {
  return { provider: asText(holder.provider), model: asText(holder.modelId) ?? asText(holder.model) };
}

/** The model that a `custom` entry announces, if it is a snapshot. */
export function readSnapshot(customType: unknown, data: unknown): ModelName | undefined {
  return customType === SNAPSHOT_CUSTOM_TYPE && isObject(data) ? readModelName(data) : undefined;
}

export function readSpend(customType: unknown, data: unknown): Spend | undefined {
  if (customType !== SPEND_CUSTOM_TYPE || !isObject(data)) return undefined;
  const usage = readUsage(data.usage);
  return usage && { ...readModelName(data), usage, pricedCalls: Math.floor(asAmount(data.pricedCalls) ?? 0) };
}

/** The Claude SDK's name for what it wrote itself, and the Codex harness's for history that it imported. */
const NO_MODEL = new Set<unknown>(['<synthetic>', 'native-history']);

export function readReply(entry: JsonObject, message: JsonObject): Reply {
  const provider = asText(message.provider) ?? asText(entry.provider);
  const model = asText(message.model) ?? asText(entry.model);
  return {
    provider,
    model,
    usage: markTurnSum(readUsage(message.usage) ?? readUsage(entry.usage), message),
    synthetic: provider === 'openclaw' || NO_MODEL.has(model) || Boolean(message.openclawDeliveryMirror),
  };
}

/** The Codex harness stores the sum of a turn's calls on its last reply. */
function markTurnSum(usage: Usage | undefined, message: JsonObject): Usage | undefined {
  if (!isCall(usage) || asObject(message.__openclaw)?.mirrorOrigin !== 'codex-app-server') return usage;
  return { ...usage, promptTokens: asCount(asObject(asObject(message.usage)?.contextUsage)?.promptTokens) ?? 0 };
}

export function readProvenance(message: JsonObject): string | undefined {
  return asText(asObject(message.provenance)?.kind);
}

/** The roles of a shell command and of summaries have their text in a field of their own. */
export function messageContent(message: JsonObject): unknown {
  return message.content ?? message.output ?? message.summary;
}
