// GitHub Copilot CLI's session logs, in `~/.copilot/session-state`.
import type { LazyFormat } from '../../index.js';
import { CopilotDecoder } from './decoder.js';
import { LINE, type Line } from './fields.js';
import { PASSED_OVER, READ } from './record-types.js';
import { copilotState, type CopilotState } from './state.js';

export const copilotFormat: LazyFormat<CopilotState, typeof LINE> = {
  name: 'copilot',
  fields: LINE,
  isLazy: true,
  recognizes,
  stateSchema: copilotState,
  storesPlainText: true,
  hasBookkeeping: true,
  create: (emit, state, context) => new CopilotDecoder(emit, state, context),
};

function recognizes({ type, id, data, timeline, chatMessages }: Line, isCurrent: boolean): boolean {
  if (type === undefined) return data === undefined && timeline !== undefined && chatMessages !== undefined;
  if (id === undefined || data === undefined) return false;
  return READ.has(type) || PASSED_OVER.has(type) || (isCurrent && type.includes('.'));
}
