// Most of a log is tools' output and bookkeeping, of which the index needs only the time and the session.
import type { JsonObject } from '../../json-fields.js';
import type { Sketch, SketchedLine } from '../format.js';
import { ATTACHMENTS, BOOKKEEPING } from './schemas.js';

const PLACE = ['sessionId', 'agentId', 'cwd', 'isSidechain', 'requestSessionId', 'forkedFrom'] as const;

const FIELDS = {
  ...(Object.fromEntries(PLACE.map((key) => [key, [key]])) as Record<(typeof PLACE)[number], string[]>),
  type: ['type'],
  parentUuid: ['parentUuid'],
  isCompactSummary: ['isCompactSummary'],
  toolUseResult: ['toolUseResult'],
  content: ['message', 'content'],
  attachment: ['attachment', 'type'],
};

/** The decoder reads more of these than their type. */
const READ_WHOLE = new Set<unknown>([
  'queue-operation',
  'custom-title',
  'ai-title',
  'cost-state',
  'summary',
  'file-history-snapshot',
]);

/** No content of this length is empty. */
const SOME_CONTENT = 32;

export const claudeCodeSketch: Sketch<keyof typeof FIELDS> = {
  fields: FIELDS,
  recordOf(line) {
    const type = line.get('type');
    if (BOOKKEEPING.has(type)) return READ_WHOLE.has(type) ? undefined : { type, sessionId: line.get('sessionId') };
    if (
      type === 'user' &&
      line.has('toolUseResult') &&
      !line.has('isCompactSummary') &&
      line.bytesOf('content') > SOME_CONTENT
    ) {
      return placed(line, { type, message: { content: { type: 'tool_result' } } });
    }
    const attachment = type === 'attachment' ? line.get('attachment') : undefined;
    return typeof attachment === 'string' && !Object.hasOwn(ATTACHMENTS, attachment)
      ? placed(line, { type })
      : undefined;
  },
};

function placed(line: SketchedLine<keyof typeof FIELDS>, record: JsonObject): JsonObject {
  for (const key of PLACE) record[key] = line.get(key);
  record.parentUuid = line.get('parentUuid');
  record.timestamp = line.timestamp;
  return record;
}
