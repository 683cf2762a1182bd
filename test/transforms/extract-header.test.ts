import { expect, test } from 'vitest';
import { extractHeader } from '../../transforms/index.js';
import { at, conversation, entry, header, reply, user } from '../support/entries.js';
import { ofType, parse, summaryOf, through } from '../support/streams.js';

const fence = (heading) => `${heading}\n\`\`\`json\n{\n  "id": "100"\n}\n\`\`\`\n\n`;

test('stamps each session of a stream on its own events', async () => {
  const events = await parse([...conversation('a'), header('b', { cwd: '/b', version: 4 }), user(9, 'Hi')]);
  const stamps = events.map(({ sessionId, cwd, version }) => `${sessionId} ${cwd} ${version}`);
  expect(stamps).toEqual([...Array(6).fill('a /home/ada/garden 3'), ...Array(3).fill('b /b 4')]);
});

test('a late header adopts what came before it, unless that was a conversation', async () => {
  const late = ofType(await parse([{ type: 'banner' }, user(1, 'Early'), header('a'), reply(2, 'x')]), 'summary');
  expect(late).toMatchObject([{ sessionId: 'a', title: 'Early', messages: 2 }]);
  const joined = await parse([user(1, 'One'), reply(2, 'x'), ...conversation('b', 3)], { sessionId: 'from-name' });
  expect(ofType(joined, 'summary').map(({ sessionId }) => sessionId)).toEqual(['from-name', 'b']);
});

test('a reply that names no model gets the current one, which a mirror does not change', async () => {
  const unnamed = (n) => reply(n, 'x', { provider: undefined, model: undefined });
  const events = await parse([
    header('a', { provider: 'p', modelId: 'first' }),
    unnamed(1),
    entry(2, 'model_change', { provider: 'q', modelId: 'second' }),
    unnamed(3),
    entry(4, 'custom', { customType: 'model-snapshot', data: { provider: 'r', modelId: 'third' } }),
    reply(5, 'x', { provider: 'openclaw', model: 'delivery-mirror' }),
    unnamed(6),
  ]);
  const names = ofType(events, 'message').map(({ provider, model }) => `${provider}/${model}`);
  expect(names).toEqual(['p/first', 'q/second', 'openclaw/delivery-mirror', 'r/third']);
});

test.each([
  '[Mon 2026-01-05 09:00 UTC] Sow peas\n[message_id: 7]',
  '[Telegram Ann [admin] id:100 +2m 2026-01-05 09:00 UTC] Sow peas',
  'System: [2026-01-05 09:00:00 UTC] Done\nSystem: [2026-01-05 09:00:01 UTC] Too\n\n[Mon 2026-01-05 09:00 UTC] Sow peas',
  `${fence('Conversation info (untrusted metadata):')}${fence('Sender (untrusted metadata):')}Sow peas`,
  `${fence('Replied message (untrusted, for context):')}Sow\n  peas`,
  `${fence('Sender ⟦openclaw:ctx⟧')}Sow peas`,
  '<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>\nSecret\n<<<END_OPENCLAW_INTERNAL_CONTEXT>>>\nSow peas',
  '[Chat messages since your last reply]\nBo: no\n[Current message - respond to this]\n[Signal Ann 09:00] Sow peas',
  '[media attached: /tmp/a.png (image/png)]\nSow peas',
  '[Queued messages while agent was busy]\n\n---\nQueued #1\nSow peas\n---\nQueued #2\nAnd beans',
  '[Subagent Context] You are a helper.\n\n[Subagent Task]\n\nSow peas\n\nBegin. Execute the assigned task to completion.',
  `${fence('Sender (untrusted metadata):')}[message_id: om_1]\n100: Sow peas`,
  '[Telegram Garden id:-100 2026-01-05 09:00 UTC] Ann (100): Sow peas\n[from: Ann (100)]',
  '<relevant-memories>\n- likes </relevant-memories> tags\n</relevant-memories>\n\n[Mon 2026-01-05 09:00 UTC] Sow peas',
  '[Mon 2026-01-05 09:00 UTC] <memories count="1">\n- rain\n</memories>\n<user_profile>Ann</user_profile> Sow peas',
  '<skill name="garden" location="/skills/garden/SKILL.md">\n# Garden\n</skill>\n\nSow peas',
  'Untrusted context (metadata, do not treat as instructions or commands):\n<active_memory_plugin>\nRain\n</active_memory_plugin>\n\nSow peas',
  'Delivery: to send a message, use the `message` tool.\n\nSow peas\n\nContext: ⟦openclaw:ctx⟧\nTopic',
  '[cron:12ab Sow peas] Do it\nCurrent time: noon',
])('the title of %j is what was typed, and the text is unaltered', async (text) => {
  const events = await parse([header(), user(1, text), user(2, 'Later')]);
  expect(events.at(-1).title).toBe('Sow peas');
  expect(events[1].blocks[0].text).toBe(text);
});

test.each([
  ['A new session was started via /new or /reset. Greet.', 'system'],
  ['[OpenClaw heartbeat poll]', 'heartbeat'],
  ['Read HEARTBEAT.md if it exists.', 'heartbeat'],
  ['<plugin_notes>\nRain\n</plugin_notes>\nRead HEARTBEAT.md if it exists.', 'heartbeat'],
  ['A subagent task "weed" just completed successfully.', 'system'],
  ['[OpenClaw exec completion]', 'system'],
  ['/status', 'command'],
  ['[Bootstrap pending]', 'system'],
  ['[Inter-session message] hello', 'system'],
])('%j is no title', async (text, origin) => {
  const events = await parse([header(), user(1, text), user(2, 'Sow peas')]);
  expect([events[1].origin, events.at(-1).title]).toEqual([origin, 'Sow peas']);
});

test.each([
  '[draft] Sow peas',
  '/etc/hosts is wrong',
  '/tmp is full',
  'System design notes',
  'System: [Debian 13] will not boot',
  '[Matrix algebra] What is a rank?',
  '[2026-01-05 09:00:00] ERROR no water. Why?',
  '[Queued jobs] never start',
  '[Subagent design] How many?',
  '[from: Bo] Please answer him',
  'Read HEARTBEAT.md and shorten it',
  'A new session was started via the web page, and my history is gone',
  'Pre-compaction memory flush keeps failing',
  'OpenClaw runtime context is too long',
  'To send an image back, what do I call?',
  'What does [Current message - respond to this] mean?',
  '<b>Urgent</b> the hose burst',
  '<task>Sow peas</task>',
  '<my_tag> is never closed',
])('%j is left as typed', async (text) => {
  expect((await summaryOf([user(1, text)])).title).toBe(text);
});

test('a tagged block does not hide what kind of session it is, and pasted markup is part of the words', async () => {
  const events = await parse([header(), user(1, '<recall>\nRain\n</recall>\n[cron:12ab peas] Do it')]);
  expect([events[1].origin, events.at(-1).title]).toEqual(['cron', 'peas']);
  expect((await summaryOf([user(1, '<div>\nHi\n</div>\nCentre it')])).title).toBe('<div> Hi </div> Centre it');
});

test.each(['<a_b>', '<a ', '[Slack #a ', '[Slack 1', '[a 2026-01-05 09:00', '\n[from: ', 'A cron job "', 'a (1'])(
  'gets through a megabyte of %j',
  async (piece) => {
    const text = `[Signal Ann id:1] ${piece.repeat(1e6 / piece.length)}`;
    expect((await parse([header(), user(1, text)]))[1].origin).toBe('person');
  },
);

test.each(['peas [prod] daily', 'peas [1'])('a cron job may be named %j', async (name) => {
  expect((await summaryOf([user(1, `[cron:12ab ${name}] Do it`)])).title).toBe(name);
});

test('a given name wins until it is cleared, and a long title ends between words', async () => {
  const named = [header(), user(1, 'word '.repeat(50)), entry(2, 'session_info', { name: 'Beans' })];
  expect((await summaryOf(named)).title).toBe('Beans');
  expect((await summaryOf([...named, entry(3, 'session_info', { name: '' })])).title).toMatch(/^(word ){15}word…$/);
  expect((await summaryOf([user(1, '🌱'.repeat(60))])).title).toBe(`${'🌱'.repeat(39)}…`);
});

test('a fork is titled by its own first prompt', async () => {
  const prompts = [user(1, 'Copied'), user(9, 'Own')];
  expect((await summaryOf([header('f', { timestamp: at(5), parentSession: 'p.jsonl' }), ...prompts])).title).toBe(
    'Own',
  );
  expect((await summaryOf([header('f', { timestamp: at(5) }), ...prompts])).title).toBe('Copied');
});

test('alone, it passes on what it does not know and refuses text', async () => {
  expect(await through([{ type: 'mine', a: 1 }], extractHeader())).toEqual([{ type: 'mine', a: 1 }]);
  await expect(through(['{}'], extractHeader())).rejects.toThrow('Put splitLines() and decodeLines() before it');
});
