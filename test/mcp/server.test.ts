// `clawparse mcp` as built, through the official client.
import fs from 'node:fs';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test, vi } from 'vitest';
import { clawparse, cleanEnv, CLI, startClawparse } from '../support/cli.js';
import { at, conversation, header, jsonl, reply, user } from '../support/entries.js';
import { tempFolder } from '../support/files.js';
import { stateFolder } from '../support/store.js';

const SECRET = 'sk-ant-api03-Zq7Wm2Xv9Lk4Pn8Rt5Yb1Hc6Jd3Fg0SaUe';
const MAX_BYTES = 24_000;
const said = (n, text) => reply(n, [{ type: 'text', text }]);
const storeOf = (entries) => stateFolder({ 's1.jsonl': jsonl([header('s1'), ...entries]) });

async function connect(args, env) {
  const client = new Client({ name: 'test', version: '1' });
  const errors = [];
  client.onerror = (error) => errors.push(error);
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp', ...args], env: cleanEnv(env) }),
  );
  onTestFinished(async () => {
    await client.close();
    // Anything on stdout that is not protocol would be here.
    expect(errors).toEqual([]);
  });
  const call = (name, given = {}, options = {}) => client.callTool({ name, arguments: given }, undefined, options);
  async function ask(name, given) {
    const { isError, content, structuredContent } = await call(name, given);
    if (isError) throw new Error(content[0].text);
    expect(JSON.parse(content[0].text)).toEqual(structuredContent);
    expect(Buffer.byteLength(content[0].text)).toBeLessThanOrEqual(MAX_BYTES);
    return structuredContent;
  }
  /** Every page of one part, by following `more`. */
  async function pagesOf(name, given, part) {
    const pages = [];
    for (let next = { part }; next; next = pages.at(-1).more?.find((more) => more.next.part === part)?.next)
      pages.push(await ask(name, { ...given, ...next }));
    return pages;
  }
  return { client, call, ask, pagesOf };
}

test('offers seven read-only tools, with no argument that names a file or lifts the masks', async () => {
  const { tools } = await (await connect([])).client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(['usage', 'sessions', 'search', 'show', 'turns', 'review', 'limits']);
  for (const { annotations, inputSchema } of tools) {
    expect(annotations).toMatchObject({ readOnlyHint: true, openWorldHint: false });
    const names = Object.keys(inputSchema.properties);
    expect(names).toEqual(expect.arrayContaining(['app', 'project', 'agent', 'since', 'until', 'offset']));
    expect(names.filter((name) => /dir|plugin|prices|redact|mask|format|json|images/.test(name))).toEqual([]);
  }
});

test("gives each command's JSON, with the server's flags as defaults", async () => {
  const dir = stateFolder({ 's1.jsonl': jsonl(conversation('s1')), 's2.jsonl': jsonl(conversation('s2', 20)) });
  const defaults = ['--dir', dir, '--timezone', 'America/Lima', '--until', '2026-03-03'];
  const { ask } = await connect(defaults);
  const cli = (line) => clawparse([...line.split(' '), ...defaults, '--json', '--redact']);
  for (const [name, given, line] of [
    ['usage', { by: ['day', 'model'], agent: 'main' }, 'usage --by day,model --agent main'],
    ['sessions', { limit: 1, sort: 'cost', conversations: false }, 'sessions --limit 1 --sort cost'],
    ['search', { query: 'done', role: 'tool' }, 'search done --role tool'],
    ['search', { query: 'absent' }, 'search absent'],
    ['turns', { id: 's2' }, 'turns s2'],
    ['review', { estimate: true }, 'review --estimate'],
    ['limits', {}, 'limits'],
  ]) {
    expect(await ask(name, given)).toEqual(cli(line).json());
  }
  expect(await ask('show', { id: 's1', turn: 1 })).toEqual({ events: cli('show s1 --turn 1').events() });
  const dayIn = async (given) => (await ask('usage', given)).rows[0].day;
  expect([await dayIn({}), await dayIn({ timezone: 'UTC' })]).toEqual(['2026-02-28', '2026-03-01']);
});

test('reads every app unless told otherwise, as the logs are at each call', async () => {
  const message = { id: 'm1', role: 'assistant', model: 'claude-sonnet-4-6', content: [], usage: { input_tokens: 7 } };
  const log = '.openclaw/agents/main/sessions/s1.jsonl';
  const HOME = tempFolder({
    [log]: jsonl([header('s1'), user(1, 'Hello'), said(2, 'Hello')]),
    '.claude/projects/p/c1.jsonl': jsonl([
      { type: 'assistant', uuid: 'u1', sessionId: 'c1', timestamp: at(5), message },
    ]),
  });
  const { ask } = await connect([], { HOME });
  const callsBy = async (given) =>
    Object.fromEntries((await ask('usage', { by: 'app', ...given })).rows.map(({ app, calls }) => [app, calls]));
  expect(await callsBy({})).toEqual({ openclaw: 1, 'claude-code': 1 });
  fs.appendFileSync(path.join(HOME, log), jsonl([said(3, 'More')]));
  expect(await callsBy({ app: 'openclaw' })).toEqual({ openclaw: 2 });
});

test('takes its defaults from the config file, which cannot lift the masks or change the format', async () => {
  const dir = storeOf([user(1, `A rounding bug, with ${SECRET}`), said(2, 'Mended.')]);
  const HOME = tempFolder({ '.config/clawparse/config.json': JSON.stringify({ dir, redact: false, format: 'csv' }) });
  const { ask } = await connect([], { HOME });
  const { hits } = await ask('search', { query: 'bug rounding', 'all-words': true });
  expect(hits.map(({ snippet }) => snippet)).toEqual(['A rounding bug, with [REDACTED]']);
  expect((await ask('search', { query: 'bug Zq7', 'all-words': true })).hits).toEqual([]);
});

test('masks secrets, and answers a right guess at one as it does a wrong one', async () => {
  const dir = storeOf([user(1, `Use ${SECRET} today`), said(2, 'Noted.')]);
  const { ask } = await connect(['--dir', dir]);
  for (const [name, given] of [['sessions'], ['turns'], ['show', { id: 's1' }], ['search', { query: 'today' }]]) {
    const text = JSON.stringify(await ask(name, given));
    expect(text).toContain('Use [REDACTED] today');
    expect(text).not.toContain('Zq7');
  }
  for (const form of ['api03-?', 'api03-?|REDACTED', 'api03-?|today', 'Use (?=sk-ant-api03-?)']) {
    const guess = (letters) => ask('search', { query: form.replace('-?', `-${letters}`), regex: true });
    const [right, wrong] = await Promise.all([guess('Zq7'), guess('Zq8')]);
    expect(right).toEqual(wrong);
  }
  const unmasked = await connect(['--dir', dir, '--no-redact']);
  expect((await unmasked.ask('search', { query: 'api03-Zq7' })).hits[0].snippet).toContain(SECRET);
});

test('a bad argument is an error that says what to give, and text is never a flag', async () => {
  const { ask } = await connect(['--dir', storeOf([user(1, 'Try --help first'), said(2, 'Yes')])]);
  for (const [name, given, advice] of [
    ['usage', { by: 'colour' }, /"colour"\. Use: .*model/],
    ['usage', { by: 3 }, /a string or a list/],
    ['usage', { redact: false }, /no argument redact\. Use: by, /],
    ['usage', { since: '--plugin=x.js' }, /"--plugin=x\.js"/],
    ['usage', { part: 'nothing' }, /Use: by, rows/],
    ['sessions', { offset: 5 }, /past the end/],
    ['show', {}, /session id/],
    ['show', { id: 'zz' }, /No session matches/],
    ['search', { query: '(', regex: true }, /not a regular expression/],
  ]) {
    await expect(ask(name, given)).rejects.toThrow(advice);
  }
  expect((await ask('search', { query: '--help' })).hits).toHaveLength(1);
  expect(clawparse(['mcp', '--timezone', 'Mars'])).toMatchObject({ status: 2, stdout: '' });
});

test('pages reach every row, and each has the totals', async () => {
  const entries = Array.from({ length: 320 }, (_, n) => user(n + 1, `Bed ${n}`));
  const dir = storeOf([...entries, said(321, 'Done')]);
  const { pagesOf } = await connect(['--dir', dir]);
  const cli = (...args) => clawparse([...args, '--dir', dir, '--json', '--redact']);
  const found = await pagesOf('search', { query: 'bed' }, 'hits');
  expect(found.length).toBeGreaterThan(1);
  const { hits } = cli('search', 'bed').json();
  expect(found.flatMap((page) => page.hits)).toEqual(hits);
  // A limit counts from the offset, over as many pages as it takes.
  const some = await pagesOf('search', { query: 'bed', offset: 10, limit: 200 }, 'hits');
  expect(some.flatMap((page) => page.hits)).toEqual(hits.slice(10, 210));
  const [shown, events] = [await pagesOf('show', { id: 's1' }, 'events'), cli('show', 's1').events()];
  expect(shown.flatMap((page) => page.events)).toEqual(events);
  for (const { summary } of shown) expect(summary).toEqual(events.at(-1));
});

test('a huge message is shortened, and can be had whole in pieces', async () => {
  const text = '豆"🌱\n'.repeat(5000);
  const { ask, pagesOf } = await connect(['--dir', storeOf([user(1, 'Write'), said(2, text)])]);
  const { events, more } = await ask('show', { id: 's1' });
  expect(events.map(({ type }) => type)).toEqual(['session', 'message', 'message', 'summary']);
  const pieces = (await pagesOf('show', { id: 's1' }, more[0].next.part)).map(({ json }) => json);
  expect(pieces.every((piece) => piece.isWellFormed())).toBe(true);
  expect(JSON.parse(pieces.join('')).blocks).toEqual([{ type: 'text', text }]);
});

test('ends when stdin closes, even during a search that would not', async () => {
  const run = startClawparse(['mcp', '--dir', storeOf([user(1, `${'a'.repeat(60)}!`)])]);
  const send = (id, method, params) => run.child.stdin.write(jsonl([{ jsonrpc: '2.0', id, method, params }]));
  send(1, 'initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 't', version: '1' } });
  send(2, 'tools/call', { name: 'search', arguments: { query: '^(a+)+$', regex: true } });
  send(3, 'tools/call', { name: 'sessions' });
  await vi.waitFor(() => expect(run.events().map(({ id }) => id)).toEqual([1, 3]), 40_000);
  run.child.stdin.end();
  expect(await run.exited).toBe(0);
});
