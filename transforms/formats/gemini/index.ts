// Gemini CLI's sessions, in `~/.gemini/tmp`: JSON lines, or in older releases one document.
import type { LazyFormat } from '../../index.js';
import { GeminiDecoder } from './decoder.js';
import { NOTICES, RECORD, type Record } from './fields.js';
import { geminiState, type GeminiState } from './state.js';

export const geminiFormat: LazyFormat<GeminiState, typeof RECORD> = {
  name: 'gemini',
  fields: RECORD,
  isLazy: true,
  entriesKey: 'messages',
  recognizes,
  stateSchema: geminiState,
  storesPlainText: true,
  create: (emit, state, context) => new GeminiDecoder(emit, state, context),
};

function recognizes(record: Record, isCurrent: boolean): boolean {
  const { id, type, timestamp, content } = record;
  if (record.$set || record.$patch || record.$rewindTo !== undefined) return true;
  if (record.projectHash !== undefined) return record.sessionId !== undefined;
  if (type === 'gemini') return id !== undefined || isCurrent;
  // Other programs have these types too, but name a parent or a session on each line.
  if (id === undefined || timestamp === undefined || content === undefined) return false;
  if (record.parentId !== undefined || record.sessionId !== undefined) return false;
  return type === 'user' || NOTICES.has(type) || (isCurrent && type !== undefined);
}
