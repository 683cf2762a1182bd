// The fields that the decoder reads.
import type { LazyFields } from '../../index.js';

/** A part of a message in Gemini's API. Content that is one string reads as one part, whose `self` is that string. */
const PART = {
  self: 'self',
  text: 'text',
  thought: 'flag',
  inlineData: { mimeType: 'word', data: 'text' },
  fileData: { mimeType: 'word', fileUri: 'text' },
  functionCall: { name: 'word' },
  functionResponse: {
    id: 'id',
    name: 'word',
    response: { self: 'self', output: 'json', error: 'json' },
    parts: 'json',
  },
} as const;

const TOOL_CALL = {
  id: 'id',
  name: 'word',
  args: 'json',
  status: 'word',
  timestamp: 'time',
  result: [PART],
  agentId: 'text',
  resultDisplay: { fileDiff: 'text' },
} as const;

const MESSAGE = {
  self: 'self',
  id: 'id',
  timestamp: 'time',
  type: 'word',
  content: [PART],
  displayContent: [PART],
  model: 'word',
  thoughts: [{ subject: 'text', description: 'text' }],
  tokens: { input: 'number', output: 'number', cached: 'number', thoughts: 'number', tool: 'number' },
  toolCalls: [TOOL_CALL],
} as const;

/** The header, a message, or a change to what came before. */
export const RECORD = {
  ...MESSAGE,
  sessionId: 'text',
  projectHash: 'text',
  startTime: 'time',
  kind: 'word',
  summary: 'text',
  messageCount: 'number',
  messages: 'json',
  parentId: 'reference',
  $set: { summary: 'text', messages: [MESSAGE] },
  $patch: { removeIds: [{ self: 'self' }] },
  $rewindTo: 'id',
} as const;

/** The attachments inside a tool's response. */
export const ATTACHMENTS = { parts: [PART] } as const;

export type Part = LazyFields<typeof PART>;
export type ToolCall = LazyFields<typeof TOOL_CALL>;
export type Message = LazyFields<typeof MESSAGE>;
export type Record = LazyFields<typeof RECORD>;

/** The types of the messages that only the user saw. */
export const NOTICES = new Set<unknown>(['info', 'warning', 'error']);
