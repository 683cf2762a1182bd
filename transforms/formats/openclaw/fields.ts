// The kinds of entry that a transcript holds, with their fields.
import { shown, type LazyFields } from '../../fields/shape.js';
import { USAGE } from '../stored-usage.js';
import { BLOCK } from '../blocks.js';
import { DETAILS } from './tool-failure.js';

const MODEL = { provider: 'word', modelId: 'word', model: 'word' } as const;

const MESSAGE = {
  role: 'word',
  timestamp: 'time',
  content: [BLOCK],
  idempotencyKey: 'id',
  __openclaw: {
    mirrorIdentity: 'text',
    mirrorOrigin: 'word',
    runId: 'id',
    senderId: 'json',
    senderName: 'word',
    senderUsername: 'word',
    media: 'json',
  },
  // Of a prompt.
  provenance: { kind: 'word' },
  // Of a reply.
  ...MODEL,
  api: 'word',
  responseId: 'id',
  responseModel: 'word',
  stopReason: 'word',
  errorMessage: 'text',
  usage: { ...USAGE, contextUsage: { promptTokens: 'number' } },
  openclawDeliveryMirror: 'json',
  // Of a tool's result.
  toolCallId: 'id',
  toolUseId: 'id',
  toolName: 'word',
  isError: 'flag',
  details: DETAILS,
  // Of any other role.
  customType: 'word',
  output: [BLOCK],
  summary: [BLOCK],
  ...shown({ display: 'flag', command: 'text', exitCode: 'number', cancelled: 'flag' }),
} as const;

/** Every entry's, and those of the frequent kinds. */
export const ENTRY = {
  self: 'self',
  type: 'word',
  id: 'id',
  parentId: 'reference',
  timestamp: 'time',
  appendMode: 'word',
  traceSchema: 'json',
  message: MESSAGE,
  ...MODEL,
  usage: USAGE,
  customType: 'word',
  data: 'json',
  content: [BLOCK],
  display: 'flag',
  details: 'json',
} as const;

export type Entry = LazyFields<typeof ENTRY>;
export type Message = LazyFields<typeof MESSAGE>;

/** By `type`, the further fields. Those that their events have under the same names are read from the entry's `self`. */
export const ENTRIES = {
  session: { version: 'number', thinkingLevel: 'word', cwd: 'text', parentSession: 'text', branchedFrom: 'text' },
  message: {},
  model_change: {},
  thinking_level_change: { thinkingLevel: 'word' },
  compaction: {
    summary: 'text',
    tokensBefore: 'number',
    tokensAfter: 'number',
    firstKeptEntryId: 'word',
    firstKeptEntryIndex: 'number',
    fromHook: 'flag',
    details: 'json',
  },
  branch_summary: { fromId: 'text', summary: 'text', details: 'json' },
  custom: {},
  custom_message: {},
  label: { targetId: 'text', label: 'text' },
  session_info: { name: 'text' },
  reset: { reason: 'text', firstKeptEntryId: 'text' },
  usage: { kind: 'word' },
  leaf: { targetId: 'reference', appendParentId: 'reference' },
} as const;

export type EntryType = keyof typeof ENTRIES;

/** The `data` of a snapshot of the model, and of spend that a run stored. */
export const CUSTOM_DATA = { ...MODEL, usage: USAGE, pricedCalls: 'number' } as const;

/** Oh My Pi keeps a session's name on a line of its own, before the header. */
export const TITLE_LINE = { v: 'number', title: 'text' } as const;
