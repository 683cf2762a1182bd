// What a stored entry means, apart from its text.
import type { Usage } from '../../events.js';
import { project } from '../../fields/project.js';
import { isJsonObject } from '../../fields/span.js';
import type { ModelName } from '../../rules/session-facts.js';
import { asAmount, isCall } from '../../rules/usage.js';
import { asCount, usageOf } from '../stored-usage.js';
import { CUSTOM_DATA, ENTRIES, ENTRY, type Entry, type EntryType, type Message } from './fields.js';
import { isFromAcp } from './native-runs.js';

export type EntryKind = EntryType | 'unknown' | 'trajectory' | 'invalid';

export interface Spend extends ModelName {
  usage: Usage;
  pricedCalls: number;
}

/** The `customType` under which a run stores spend that belongs to no one message. */
export const SPEND_CUSTOM_TYPE = 'clawparse.usage';
const SNAPSHOT_CUSTOM_TYPE = 'model-snapshot';

const knownTypes = new Set<unknown>(Object.keys(ENTRIES));

/** The fields of an entry that is parsed. */
export function readEntry(record: unknown): Entry {
  return project(ENTRY, record);
}

function isEntryType(type: unknown): type is EntryType {
  return knownTypes.has(type);
}

export function kindOf({ type, traceSchema, message, usage }: Entry): EntryKind {
  if (traceSchema !== undefined) return 'trajectory';
  if (type === 'message') return message?.role ? 'message' : 'invalid';
  if (type === undefined && message?.role) return 'message';
  return isEntryType(type) && (type !== 'usage' || usage) ? type : 'unknown';
}

/** When the entry was stored. Its message's own time is the one that copies keep. */
export function entryTime({ timestamp, message }: Entry): number | undefined {
  return timestamp ?? message?.timestamp;
}

export function modelNameOf({ provider, modelId, model }: Pick<Entry, 'provider' | 'modelId' | 'model'>): ModelName {
  return { provider: provider || undefined, model: modelId || model || undefined };
}

/** The model that a `custom` entry announces, if it is a snapshot. */
export function readSnapshot(customType: unknown, data: unknown): ModelName | undefined {
  return customType === SNAPSHOT_CUSTOM_TYPE && isJsonObject(data)
    ? modelNameOf(project(CUSTOM_DATA, data))
    : undefined;
}

export function readSpend({ customType, data }: Entry): Spend | undefined {
  if (customType !== SPEND_CUSTOM_TYPE) return undefined;
  const spend = project(CUSTOM_DATA, data);
  const usage = usageOf(spend.usage);
  return usage && { ...modelNameOf(spend), usage, pricedCalls: Math.floor(asAmount(spend.pricedCalls) ?? 0) };
}

/** `<synthetic>` is the Claude SDK's name for what it wrote itself, and `native-history` the Codex harness's. */
export function isSynthetic(name: ModelName, message: Message): boolean {
  const { provider, model } = name;
  return (
    (provider === 'openclaw' && !isFromAcp(name)) ||
    model === '<synthetic>' ||
    model === 'native-history' ||
    Boolean(message.openclawDeliveryMirror)
  );
}

/** The Codex harness stores the sum of a turn's calls on its last reply. */
export function replyUsage(entry: Entry, message: Message): Usage | undefined {
  const usage = usageOf(message.usage ?? entry.usage);
  if (isCall(usage) && message.__openclaw?.mirrorOrigin === 'codex-app-server') {
    usage.promptTokens = asCount(message.usage?.contextUsage?.promptTokens) ?? 0;
  }
  return usage;
}
