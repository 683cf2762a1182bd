// Most of a rollout is tools' output and events that repeat items, of which the index needs only the kind and the time.
import type { JsonObject } from '../../json-fields.js';
import type { Sketch, SketchedLine } from '../format.js';
import { SILENT_EVENTS } from './schemas.js';
import { SCRIPT_CALL } from './tools.js';

const FIELDS = {
  type: ['type'],
  kind: ['payload', 'type'],
  id: ['payload', 'id'],
  callId: ['payload', 'call_id'],
  role: ['payload', 'role'],
  itemKind: ['payload', 'item', 'type'],
  itemId: ['payload', 'item', 'id'],
  duration: ['payload', 'item', 'duration'],
};

type Line = SketchedLine<keyof typeof FIELDS>;

export const codexSketch: Sketch<keyof typeof FIELDS> = {
  fields: FIELDS,
  hint: 'apply_patch verification',
  recordOf(line) {
    const type = line.get('type');
    const payload = type === 'response_item' ? itemOf(line) : type === 'event_msg' ? eventOf(line) : undefined;
    return payload && { timestamp: line.timestamp, type, payload };
  },
};

function itemOf(line: Line): JsonObject | undefined {
  const type = line.get('kind');
  switch (type) {
    case 'function_call':
    case 'custom_tool_call':
      return { type, id: line.get('id'), call_id: line.get('callId') };
    case 'function_call_output':
    case 'custom_tool_call_output':
      // A patch that a script could not apply is a call of its own.
      return line.mayHaveHint() ? undefined : { type };
    case 'message':
      return line.get('role') === 'developer' ? { type, role: 'developer' } : undefined;
    default:
      return type === 'reasoning' || type === 'additional_tools' ? { type } : undefined;
  }
}

function eventOf(line: Line): JsonObject | undefined {
  const type = line.get('kind');
  if (SILENT_EVENTS.has(type)) return { type };
  const itemKind = type === 'item_completed' ? line.get('itemKind') : 'UserMessage';
  if (itemKind === 'UserMessage') return undefined;
  const id = line.get('itemId');
  if (typeof id !== 'string' || !id.startsWith(SCRIPT_CALL)) return { type };
  return itemKind === 'CommandExecution'
    ? { type, item: { type: itemKind, id, duration: line.get('duration') } }
    : undefined;
}
