// OpenCode keeps a record for each session, message and part. Its source gives each as a line with a key `opencode`:
// `session`, and then for each message `message`, a `part` for each of its parts, and `end`.
import type { LazyFields } from '../../index.js';

const TOKENS = {
  total: 'number',
  input: 'number',
  output: 'number',
  reasoning: 'number',
  cache: { read: 'number', write: 'number' },
} as const;

const FILE = { mime: 'word', url: 'text', filename: 'text' } as const;

const PART = {
  self: 'self',
  type: 'word',
  text: 'text',
  synthetic: 'flag',
  ignored: 'flag',
  time: { end: 'time' },
  // Of a `subtask`.
  prompt: 'text',
  // Of a `step-finish`.
  reason: 'word',
  tokens: TOKENS,
  cost: 'number',
  // Of a `tool`.
  tool: 'word',
  callID: 'id',
  state: {
    status: 'word',
    input: 'json',
    output: 'text',
    error: 'text',
    metadata: { exit: 'json', diff: 'text', sessionId: 'id' },
    time: { start: 'time', end: 'time' },
    attachments: [FILE],
  },
  ...FILE,
} as const;

/** Of a message, or of a session. */
const INFO = {
  self: 'self',
  id: 'id',
  time: { created: 'time', completed: 'time' },
  role: 'word',
  providerID: 'word',
  modelID: 'word',
  // On a prompt it is an object, which means something else.
  summary: 'flag',
  finish: 'word',
  tokens: TOKENS,
  cost: 'number',
  error: { name: 'word', data: { message: 'text' } },
  // The first releases kept a message's tokens and times in here.
  metadata: { sessionID: 'id' },
  parentID: 'id',
  directory: 'text',
  title: 'text',
  version: 'word',
} as const;

export const LINE = {
  opencode: 'word',
  info: INFO,
  part: PART,
  // Of a `session`: the one that it was forked from.
  origin: 'id',
  // Of an `end`.
  id: 'id',
  created: 'time',
  isUndone: 'flag',
  isLate: 'flag',
  // `opencode export` prints one record, with the session's `info` and these.
  messages: [{ info: INFO, parts: [PART] }],
} as const;

export type Line = LazyFields<typeof LINE>;
export type Info = LazyFields<typeof INFO>;
export type Part = LazyFields<typeof PART>;
export type FilePart = LazyFields<typeof FILE>;
export type Tokens = LazyFields<typeof TOKENS>;
