// Builds stored entries for tests. Entry N has the id `eN`, follows `e(N-1)` and is N seconds after START.

export const START = Date.UTC(2026, 2, 1);

export const at = (seconds) => new Date(START + seconds * 1000).toISOString();

export const header = (id = 's1', fields = {}) => ({
  type: 'session',
  version: 3,
  id,
  timestamp: at(0),
  cwd: '/home/ada/garden',
  ...fields,
});

export const entry = (n, type, fields = {}) => ({
  type,
  id: `e${n}`,
  parentId: n === 1 ? null : `e${n - 1}`,
  timestamp: at(n),
  ...fields,
});

export const message = (n, role, fields = {}) =>
  entry(n, 'message', { message: { role, timestamp: START + n * 1000, ...fields } });

export const user = (n, text, fields = {}) => message(n, 'user', { content: [{ type: 'text', text }], ...fields });

export const USAGE = { input: 10, output: 5, cacheRead: 100, cacheWrite: 2, cost: { total: 0.25 } };

/** `content` is a text, or a list of blocks. */
export const reply = (n, content, fields = {}) =>
  message(n, 'assistant', {
    content: typeof content === 'string' ? [{ type: 'text', text: content }] : content,
    provider: 'acme',
    model: 'acme-large',
    usage: USAGE,
    ...fields,
  });

export const call = (id, name = 'exec', input = { command: 'ls' }) => ({
  type: 'toolCall',
  id,
  name,
  arguments: input,
});

export const result = (n, toolCallId, text = 'done', fields = {}) =>
  message(n, 'toolResult', {
    toolCallId,
    toolName: 'exec',
    content: [{ type: 'text', text }],
    isError: false,
    ...fields,
  });

/** A header, a prompt, a tool call, its result and a reply, from entry `from` on. */
export const conversation = (id = 's1', from = 1) => [
  header(id, { timestamp: at(from - 1) }),
  user(from, 'Water the 🌱 beans, señor'),
  reply(from + 1, [{ type: 'text', text: 'On it.' }, call('c1')]),
  result(from + 2, 'c1'),
  reply(from + 3, 'Watered.'),
];

export const jsonl = (entries) => entries.map((record) => `${JSON.stringify(record)}\n`).join('');
