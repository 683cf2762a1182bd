// Codex's session logs, which it calls rollouts, in `~/.codex/sessions`.
import { project } from '../../fields/project.js';
import { isJsonObject, isSameText, isText } from '../../fields/span.js';
import type { LazyFormat } from '../format.js';
import { CodexDecoder } from './decoder.js';
import { LINE, type Line } from './fields.js';
import { BARE_ITEMS, LINE_TYPES } from './record-types.js';
import { codexState, type CodexState } from './state.js';

/** A time that cannot be read still marks a line as Codex's. */
const STAMP = { timestamp: 'text' } as const;

export const codexFormat: LazyFormat<CodexState, typeof LINE> = {
  name: 'codex',
  fields: LINE,
  isLazy: true,
  recognizes,
  stateSchema: codexState,
  storesPlainText: true,
  create: (emit, state, context) => new CodexDecoder(emit, state, context),
};

function recognizes(line: Line, isCurrent: boolean): boolean {
  const { type } = line;
  if (isJsonObject(line.payload?.self)) {
    return (
      (line.timestamp !== undefined || isText(project(STAMP, line.self).timestamp)) &&
      (LINE_TYPES.has(type) || (isCurrent && isUnknownLine(line)))
    );
  }
  if (type === undefined) {
    return (
      (isText(line.record_type) && isSameText(line.record_type, 'state')) ||
      (isText(line.id) && line.instructions !== undefined)
    );
  }
  return isCurrent && (BARE_ITEMS.has(type) || (type === 'message' && line.role !== undefined));
}

/** Other logs have payloads too, but with more beside them. */
function isUnknownLine({ type, id, traceSchema }: Line): boolean {
  return type !== undefined && id === undefined && traceSchema === undefined;
}
