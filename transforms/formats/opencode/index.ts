// OpenCode's sessions, as its app's sources give them and as `opencode export` prints them.
import type { LazyFormat } from '../../index.js';
import { OpenCodeDecoder } from './decoder.js';
import { LINE } from './fields.js';
import { openCodeState, type OpenCodeState } from './state.js';

const LINE_KINDS = new Set<unknown>(['session', 'message', 'part', 'end']);

export const openCodeFormat: LazyFormat<OpenCodeState, typeof LINE> = {
  name: 'opencode',
  fields: LINE,
  isLazy: true,
  recognizes: ({ opencode, info, messages }) =>
    LINE_KINDS.has(opencode) || (messages !== undefined && info?.id !== undefined && info.time?.created !== undefined),
  stateSchema: openCodeState,
  storesPlainText: true,
  create: (emit, state, context) => new OpenCodeDecoder(emit, state, context),
};
