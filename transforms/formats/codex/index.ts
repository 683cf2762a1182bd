// Codex's session logs, which it calls rollouts, in `~/.codex/sessions`.
import { isObject, type JsonObject } from '../../json-fields.js';
import type { Format } from '../format.js';
import { CodexDecoder } from './decoder.js';
import { BARE_ITEMS, LINE_TYPES } from './schemas.js';
import { codexSketch } from './sketch.js';
import { codexState, type CodexState } from './state.js';

export const codexFormat: Format<CodexState> = {
  name: 'codex',
  recognizes,
  stateSchema: codexState,
  storesPlainText: true,
  sketch: codexSketch,
  create: (emit, state, context) => new CodexDecoder(emit, state, context),
};

function recognizes(record: JsonObject, isCurrent: boolean): boolean {
  const { type, payload, timestamp } = record;
  if (isObject(payload))
    return typeof timestamp === 'string' && (LINE_TYPES.has(type) || (isCurrent && isUnknownLine(record)));
  if (type === undefined)
    return record.record_type === 'state' || (typeof record.id === 'string' && 'instructions' in record);
  return isCurrent && (BARE_ITEMS.has(type) || (type === 'message' && typeof record.role === 'string'));
}

/** Other logs have payloads too, but with more beside them. */
function isUnknownLine({ type, id, traceSchema }: JsonObject): boolean {
  return typeof type === 'string' && id === undefined && traceSchema === undefined;
}
