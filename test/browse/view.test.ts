// The state and the drawing, with no terminal.
import fs from 'node:fs';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { ClaudeLog, text, toolUse } from '../../bench/native-logs.js';
import { collectionsOf } from '../../src/browse/data/collections.js';
import { OpenSession } from '../../src/browse/data/open-session.js';
import { View } from '../../src/browse/draw/view.js';
import { KEYS } from '../../src/browse/state/keys.js';
import { rowsOf } from '../../src/browse/state/rows.js';
import { initialState } from '../../src/browse/state/state.js';
import { update } from '../../src/browse/state/update.js';
import { proseLines } from '../../src/render/text/prose.js';
import { widthOf } from '../../src/render/text/terminal-text.js';
import { Calendar } from '../../src/reports/calendar.js';
import { Store } from '../../src/store/store.js';
import { at, call, entry, header, jsonl, reply, result, START, user } from '../support/entries.js';
import { tempFolder } from '../support/files.js';
import { eventually } from '../support/live.js';
import { stateFolder } from '../support/store.js';

const calendar = new Calendar('UTC');

/** The view of a folder, once it is listed. `read` stands in for what the program does by itself. */
async function viewOf(folder, { columns = 80, rows = 24, hasColour = false, project = '/' } = {}) {
  // A file that was only just written has no stamp, and its session's version would change once it had.
  await eventually(async () =>
    (await new Store({ dirs: [folder], cacheDir: false }).list()).transcripts.every(({ stamp }) => stamp),
  );
  const [collection] = collectionsOf({ dirs: [folder], cacheDir: false, estimate: true });
  const view = new View({ width: columns, hasColour, calendar });
  await view.loadReader();
  const stop = new AbortController();
  let session;
  const browser = {
    state: initialState({ size: { columns, rows }, now: START + 3_600_000, project, sort: 'updated' }, [
      collection.name,
    ]),
    send(action) {
      [browser.state, browser.effect] = update(browser.state, action, view);
    },
    press(...names) {
      for (const name of names) browser.send({ type: 'key', name, isCharacter: name.length === 1 });
      return browser.screen();
    },
    lines: () => view.draw(browser.state),
    screen: () => stripVTControlCharacters(browser.lines().join('\n')),
    async read() {
      const { listed } = browser.state.reader.row;
      if (session?.key !== listed.key || !browser.state.reader.transcript) {
        session?.close();
        session = new OpenSession(listed, {
          onProgress() {},
          onRead(transcript) {
            browser.send({ type: 'read', transcript });
            browser.onRead?.();
          },
          onFailure: (cause) => browser.send({ type: 'unreadable', cause }),
        });
      }
      await session.refresh(listed);
      return browser.screen();
    },
    async change(write) {
      const { version } = browser.state.reader.row.listed;
      write();
      await eventually(() => browser.state.reader.row.listed.version !== version);
      return browser.read();
    },
  };
  const following = collection.follow(
    (listing) => browser.send({ type: 'listing', collection: collection.name, listing }),
    stop.signal,
  );
  onTestFinished(() => (stop.abort(), session?.close(), following));
  await eventually(() => browser.state.rows.length > 0);
  return browser;
}

const titlesOf = ({ state }) => state.rows.map(({ listed, conversation }) => (conversation ?? listed.session).title);
const fileIn = (folder) => path.join(folder, 'agents/main/sessions/s1.jsonl');

test('filters, sorts, and opens a session into its sub-agents', async () => {
  const session = (id, n, title, cwd, replies = 1) => [
    header(id, { cwd, timestamp: at(n) }),
    user(n, title),
    ...Array.from({ length: replies }, (_, more) => reply(n + more + 1, 'Done.')),
  ];
  const index = {
    'agent:main:main': { sessionId: 'a' },
    'agent:main:subagent:1': { sessionId: 'b', spawnedBy: 'agent:main:main' },
  };
  const folder = tempFolder({
    'agents/main/sessions/sessions.json': JSON.stringify(index),
    'agents/main/sessions/a.jsonl': session('a', 10, 'Plan', '/garden', 3),
    'agents/main/sessions/b.jsonl': session('b', 20, 'Dig', '/garden'),
    'agents/ops/sessions/c.jsonl': session('c', 3550, 'Back up', '/shed'),
  });
  const browser = await viewOf(folder, { project: '/garden' });
  expect(browser.screen()).toMatch(/🐾 ● Back up.*\n ▸ 🐾 Plan/);
  const after = (...keys) => (browser.press(...keys), titlesOf(browser));
  expect(after('j', 'RIGHT')).toEqual(['Back up', 'Plan', 'Dig']);
  expect(after('j', 'LEFT', 'LEFT')).toEqual(['Back up', 'Plan']);
  expect(after('p')).toEqual(['Plan']);
  expect(after('p', 'A', 'A')).toEqual(['Back up']);
  expect(after('ESCAPE', 'K', 'K')).toEqual(['Dig']);
  expect(after('ESCAPE', 's', 's')).toEqual(['Plan', 'Back up']);
});

test('an appended session moves to its place with the rows under it, and gets its alert', async () => {
  const session = (id, n, ...more) => [header(id, { timestamp: at(n) }), user(n, id), reply(n + 1, 'Done.'), ...more];
  const spawned = (sessionId) => ({ sessionId, spawnedBy: 'agent:main:main' });
  const index = {
    'agent:main:main': { sessionId: 'a' },
    'agent:main:subagent:1': spawned('b'),
    'agent:main:subagent:2': spawned('c'),
  };
  const folder = stateFolder({
    'sessions.json': JSON.stringify(index),
    'a.jsonl': session('a', 10, entry(12, 'reset'), user(40, 'a2')),
    'b.jsonl': session('b', 20),
    'c.jsonl': session('c', 30),
    'd.jsonl': session('d', 50),
  });
  const browser = await viewOf(folder);
  browser.press('j', 'RIGHT');
  expect(titlesOf(browser)).toEqual(['d', 'a2', 'a2', 'a', 'c', 'b']);
  const listedOf = (id) => browser.state.rows.find(({ listed }) => listed.session.id === id).listed;
  const append = (id, entries) => fs.appendFileSync(fileIn(folder).replace('s1.jsonl', `${id}.jsonl`), jsonl(entries));
  for (const [id, n, titles] of [
    ['b', 60, ['d', 'a2', 'a2', 'a', 'b', 'c']],
    ['a', 70, ['a2', 'a2', 'a', 'b', 'c', 'd']],
  ]) {
    append(id, [reply(n, 'More.')]);
    await eventually(() => listedOf(id).session.updatedAt === at(n));
    expect(titlesOf(browser)).toEqual(titles);
    expect(browser.state.rows).toEqual(rowsOf(browser.state));
  }

  const now = Math.floor((Date.now() - START) / 1000) - 60;
  const failed = (n) => [user(n, 'Again'), reply(n + 1, [], { stopReason: 'error', errorMessage: 'Down' })];
  append('d', [now, now + 2, now + 4].flatMap(failed));
  await eventually(() => listedOf('d').alerts.length > 0);
});

test('conversations have their own rows, messages and exports, also where a reset begins a new root', async () => {
  const reset = entry(3, 'reset', { parentId: null });
  const entries = [header(), user(1, 'My diary'), reply(2, 'Noted.'), reset, user(4, 'The harvest'), reply(5, 'Good.')];
  const browser = await viewOf(stateFolder({ 's1.jsonl': entries }));
  browser.press('ENTER');
  expect(titlesOf(browser)).toEqual(['The harvest', 'The harvest', 'My diary']);
  expect(await browser.read()).toMatch(/Noted[^]*reset[^]*Good/);
  const savedBy = (...keys) => (browser.press(...keys, 'w', 'm'), browser.effect.conversation);
  expect([savedBy(), savedBy('g')]).toEqual([2, 1]);

  const first = browser.press('ESCAPE', 'G', 'ENTER');
  expect(first).toMatch(/s1@1 · \$0\.2500[^]*Noted/);
  expect(first).not.toContain('Good');
});

test('a reply that Claude Code stores block by block grows in place', async () => {
  const log = new ClaudeLog('s1', { model: 'claude-sonnet-4-5' })
    .prompt('Weed')
    .block('m1', text('Pulling.'), [1e5, 0]);
  const folder = tempFolder({ '.claude/projects/-garden/s1.jsonl': String(log) });
  const browser = await viewOf(folder);
  browser.press('ENTER');
  expect(await browser.read()).toContain('Pulling.');
  const written = String(log).length;
  log
    .block('m1', toolUse('t1'), [1e5, 0], 'tool_use')
    .result('t1', 'ok')
    .reply('m2', [text('Weeded.')], [1e5, 0]);
  const file = path.join(folder, '.claude/projects/-garden/s1.jsonl');
  const screen = await browser.change(() => fs.appendFileSync(file, String(log).slice(written)));
  expect(screen.match(/● assistant|Pulling|✓ ok|Weeded/g)).toEqual([
    '● assistant',
    'Pulling',
    '✓ ok',
    '● assistant',
    'Weeded',
  ]);
  await eventually(() => browser.screen().includes('~$'));
  expect(browser.screen().match(/~\$[\d.]+/g)).toEqual(['~$0.6000', '~$0.3000', '~$0.3000']);
});

test('a turn that Claude Code ran has its calls, also one answered before the reply had ended', async () => {
  const systemPrompt = ['Runtime: agent=main | session=agent:main:main | sessionId=s1 | os=Linux'];
  const log = new ClaudeLog('c1', { time: START + 1000 })
    .prompt('Water')
    .attach('prompt_snapshot', { systemPrompt })
    .block('m1', toolUse('a', 'Read'), [10, 1])
    .result('a', 'dry')
    .block('m1', toolUse('b', 'Bash'), [10, 5], 'tool_use')
    .result('b', 'wet')
    .reply('m2', [text('Watered.')], [20, 5]);
  const mirror = reply(3, 'Watered.', { api: 'cli', provider: 'claude-cli' });
  const browser = await viewOf(
    tempFolder({
      '.openclaw/agents/main/sessions/s1.jsonl': [header(), user(1, 'Water'), mirror],
      '.claude/projects/-home-ada-garden/c1.jsonl': String(log),
    }),
  );
  expect(titlesOf(browser)).toEqual(['Water']);
  browser.press('ENTER');
  expect(await browser.read()).toMatch(/▸ Read ls +✓ ok.*\n.*▸ Bash ls +✓ ok[^]*Watered/);
});

test('a session of several logs is not read again when one grows', async () => {
  const systemPrompt = ['Runtime: agent=main | session=agent:main:main | sessionId=s1 | os=Linux'];
  const log = new ClaudeLog('c1', { time: START + 1000 }).prompt('Water').attach('prompt_snapshot', { systemPrompt });
  const name = '.claude/projects/-home-ada-garden/c1.jsonl';
  const written = String(log.reply('m1', [toolUse('a', 'Read')], [10, 1]).result('a', 'dry'));
  const folder = tempFolder({
    '.openclaw/agents/main/sessions/s1.jsonl': [header(), user(1, 'Water')],
    [name]: written,
  });
  const browser = await viewOf(folder);
  browser.press('ENTER');
  await browser.read();
  const { transcript } = browser.state.reader;
  const added = String(log.reply('m2', [toolUse('b', 'Bash')], [20, 1]).result('b', 'wet')).slice(written.length);
  const screen = await browser.change(() => fs.appendFileSync(path.join(folder, name), added));
  expect(screen.match(/▸ \w+|✓ ok/g)).toEqual(['▸ Read', '✓ ok', '▸ Bash', '✓ ok']);
  expect(browser.state.reader.transcript).toBe(transcript);
});

test('a line that is finished later, a late result and a rewrite each show once', async () => {
  const start = [header(), user(1, 'Water'), reply(2, [call('c1')])];
  const folder = stateFolder({ 's1.jsonl': start });
  const browser = await viewOf(folder);
  browser.press('ENTER');
  expect(await browser.read()).toContain('… no result');

  const rest = jsonl([result(3, 'c1'), reply(4, 'Watered.')]);
  const append = (text) => browser.change(() => fs.appendFileSync(fileIn(folder), text));
  expect(await append(rest.slice(0, 30))).not.toContain('line 4');
  expect(await append(rest.slice(30, -1))).toMatch(/✓ ok[^]*Watered\./);
  const screen = await append(`\n${jsonl([user(5, 'Thanks')])}`);
  expect(screen.match(/✓ ok|Watered\.|Thanks/g)).toEqual(['✓ ok', 'Watered.', 'Thanks']);

  const rewritten = await browser.change(() => fs.writeFileSync(fileIn(folder), jsonl([header(), user(9, 'Trimmed')])));
  expect(rewritten).toContain('  Trimmed');
  expect(rewritten).not.toContain('Watered.');
});

test('a hit on an abandoned branch, or deep in a huge output, is brought into view', async () => {
  const output = `${'filler\n'.repeat(100_000)}the needle\n`;
  const entries = [
    header(),
    user(1, 'Look'),
    reply(2, [call('c1')]),
    result(3, 'c1', output),
    { ...user(4, 'Again'), parentId: 'e1' },
  ];
  const browser = await viewOf(stateFolder({ 's1.jsonl': entries }));
  browser.press('ENTER');
  expect(await browser.read()).not.toContain('exec');
  browser.press('/', ...'needle'.split(''), 'ENTER');
  const hit = { sessionId: 's1', id: 'e3', role: 'tool_result', snippet: 'the needle', matches: [] };
  browser.send({ type: 'hits', hits: [[browser.state.reader.row.listed.key, hit]], progress: 'done' });
  expect(browser.press('n')).toMatch(/all branches[^]*100,000 earlier lines\n.*│ the needle/);
});

test('a long session shows its end first, and keeps the place once it is all read', async () => {
  const replies = Array.from({ length: 3000 }, (_, n) =>
    reply(n + 2, [
      { type: 'thinking', thinking: 'hm '.repeat(2000) },
      { type: 'text', text: `Note ${n + 2}.` },
    ]),
  );
  const browser = await viewOf(stateFolder({ 's1.jsonl': [header(), user(1, 'Begin here'), ...replies] }));
  let early;
  browser.onRead = () => (early ??= browser.press('PAGE_UP'));
  browser.press('ENTER');
  const late = await browser.read();
  expect(early).toContain('reading earlier events');
  expect(late.match(/Note \d+/g)).toEqual(early.match(/Note \d+/g));
  expect(late).toContain('/3,001');
  expect(browser.press('g')).toMatch(/Begin here[^]*Note 2\./);
});

test('whatever is pressed, at any size, the lines fit and hold no escape sequence but our styles', async () => {
  const evil = '\x1b]0;owned\x07\x1b[2J\x9b31m&#27;[2J 界界🌱\r\u202e\t';
  const prose = `# ${evil}\n\n- [x] ${evil}\n  > ${evil.repeat(9)}\n\n| a | ${evil} |\n|--|--:|\n| \`${evil}\` | [x](<${evil}>) |\n\n${'line\n'.repeat(40)}`;
  const entries = [
    header(evil, { cwd: evil }),
    user(1, evil),
    reply(2, [{ type: 'thinking', thinking: evil }, call('c1', evil, { [evil]: evil })], {
      model: evil,
      errorMessage: evil,
    }),
    result(3, 'c1', evil, { details: { diff: `+${evil}\n-${evil}` } }),
    entry(4, 'compaction', { summary: evil }),
    entry(5, 'reset', { reason: evil }),
    user(6, evil),
    reply(7, prose),
  ];
  const folder = stateFolder({ 's1.jsonl': `${jsonl(entries)}${evil}\n` });
  const browser = await viewOf(folder, { columns: 130, hasColour: true });
  await browser.read();
  const start = browser.state;
  const keys = Object.values(KEYS).flatMap((group) => group.flatMap((binding) => binding.keys));
  const upTo = (...limits) => fc.oneof(...limits.map((max) => fc.integer({ min: 1, max })));
  const action = fc.oneof(
    {
      weight: 8,
      arbitrary: fc.constantFrom(...keys, '界').map((name) => ({ type: 'key', name, isCharacter: name.length === 1 })),
    },
    fc.record({
      type: fc.constant('resize'),
      size: fc.record({ columns: upTo(12, 200), rows: upTo(3, 50) }),
    }),
    fc.record({
      type: fc.constant('mouse'),
      action: fc.constantFrom('up', 'down', 'click'),
      column: fc.nat(200),
      row: fc.nat(50),
    }),
  );
  const property = fc.property(fc.array(action, { minLength: 15, maxLength: 25 }), (actions) => {
    browser.state = start;
    for (const one of actions) {
      browser.send(one);
      // oxlint-disable-next-line no-control-regex
      const lines = browser.lines().map((line) => line.replace(/\x1b\[\d+m/g, ''));
      expect(lines).toHaveLength(browser.state.size.rows);
      expect(
        lines.filter((line) => /[\p{Cc}\u202e]/u.test(line) || widthOf(line) > browser.state.size.columns),
      ).toEqual([]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test('j and k pass every line of every message', async () => {
  const lines = Array.from({ length: 60 }, (_, n) => `L${n}.`);
  const replies = [
    [0, 1],
    [1, 40],
    [40, 42],
    [42, 60],
  ].map(([from, to], n) => reply(n + 1, lines.slice(from, to).join('\n')));
  const browser = await viewOf(stateFolder({ 's1.jsonl': [header(), ...replies] }), { rows: 10 });
  browser.press('ENTER');
  await browser.read();
  for (const key of ['k', 'j']) {
    const seen = [browser.screen(), ...Array.from({ length: 40 }, () => browser.press(key))].join();
    expect(lines.filter((line) => !seen.includes(line))).toEqual([]);
    expect(browser.state.reader).toMatchObject({ selected: key === 'k' ? 0 : 3, follows: key === 'j' });
  }
});

test('Markdown is laid out, and a match is highlighted across lines', () => {
  const markdown =
    '## Plan\n\n1. Sow *the* peas in the long bed\n   - [ ] soak\n\n| Crop | Kg |\n|--|--:|\n| pea | 4 |\n\n[map](https://example.com/m)';
  const lines = proseLines({ width: 28, hasColour: false, calendar, highlight: /long bed/g }, markdown);
  expect(lines).toEqual([
    '## Plan',
    '',
    '1. Sow the peas in the \x1b[7mlong\x1b[27m',
    '   \x1b[7mbed\x1b[27m',
    '   • [ ] soak',
    '',
    'Crop  Kg',
    '────  ──',
    'pea    4',
    '',
    'map (https://example.com/m)',
  ]);
});

test('every view is drawn at every small size', async () => {
  const prose = '# 界\n\n---\n\n- a\n  > b\n\n| a | b |\n|--|--|\n| 1 | 2 |';
  const entries = [header(), user(1, 'Go 🌱'), reply(2, [call('c1')]), result(3, 'c1'), reply(4, prose)];
  const browser = await viewOf(stateFolder({ 's1.jsonl': entries }), { hasColour: true });
  function drawAll() {
    const start = browser.state;
    for (let columns = 1; columns <= 32; columns++) {
      for (const rows of [1, 2, 3, 30]) {
        browser.send({ type: 'resize', size: { columns, rows } });
        const lines = browser.press('DOWN').split('\n');
        expect([lines.length, lines.filter((line) => widthOf(line) > columns)]).toEqual([rows, []]);
      }
    }
    browser.state = start;
  }
  drawAll();
  browser.press('ENTER');
  await browser.read();
  const { collection } = browser.state.reader.row.listed;
  const reports = { t: { turns: await collection.turns('s1') }, e: { explanation: await collection.explain('s1') } };
  for (const keys of [['o'], ['t'], ['e'], ['?'], ['ESCAPE', '/', 'G']]) {
    browser.press(...keys);
    if (reports[keys[0]]) browser.send({ type: 'report', report: reports[keys[0]] });
    drawAll();
  }
});

const cronRun = (id, n, job, said = 'Done.') => [
  header(id, { cwd: '/shed', timestamp: at(n) }),
  user(n, `[cron:${job} ${job}] Go`),
  reply(n + 1, said),
];

test("a cron job's runs are one line, which sorts, filters, searches and keeps up as a whole", async () => {
  const folder = stateFolder({
    'r1.jsonl': cronRun('r1', 60, 'Backup', 'Disk full.'),
    'r2.jsonl': cronRun('r2', 120, 'Backup'),
    'r3.jsonl': cronRun('r3', 180, 'Backup'),
    'once.jsonl': cronRun('once', 10, 'Weather'),
    'chat.jsonl': [header('chat', { timestamp: at(300) }), user(300, 'Plan'), reply(301, 'a'), reply(302, 'b')],
  });
  const browser = await viewOf(folder);
  const after = (...keys) => (
    browser.press(...keys),
    browser.state.rows.map(({ job, hit, listed }) => (hit ? 'hit' : job ? `${job.runs.length}×` : listed.session.id))
  );
  expect(browser.screen()).toMatch(/▸ 🐾 3× Backup +main · shed +cron +00:03 +\$0\.7500/);
  expect(after('j', 'ENTER')).toEqual(['chat', '3×', 'r3', 'r2', 'r1', 'once']);
  expect(after('j', 'LEFT', 'LEFT')).toEqual(['chat', '3×', 'once']);
  expect(after('s', 's')).toEqual(['3×', 'chat', 'once']);
  expect(browser.press('K', 'K')).toContain('4 of 5');
  expect(after('ESCAPE', '/', 'b', 'a', 'c')).toEqual(['3×']);
  expect(after('ENTER', ' ')).toEqual(['3×', 'r3', 'r2', 'r1']);
  browser.press('/', 'd', 'o', 'n');
  const hits = browser.state.listings
    .values()
    .next()
    .value.sessions.filter(({ session }) => /r[23]/.test(session.id));
  browser.send({
    type: 'hits',
    hits: hits.map(({ key }) => [key, { snippet: 'Done.', role: 'assistant', matches: [] }]),
    progress: 'done',
  });
  expect(after('ENTER')).toEqual(['2×', 'r3', 'hit', 'r2', 'hit']);

  browser.press('ESCAPE', 'G');
  fs.writeFileSync(path.join(folder, 'agents/main/sessions/twice.jsonl'), jsonl(cronRun('twice', 400, 'Weather')));
  await eventually(() => /▌▸ 🐾 2× Weather.*\$0\.5000/.test(browser.screen()));
  fs.appendFileSync(path.join(folder, 'agents/main/sessions/r3.jsonl'), jsonl([reply(500, 'More.')]));
  await eventually(() => /3× Backup.*00:08 +\$1\.00/.test(browser.screen()));
});

test('projects with the same name, and ids with the same start, are told apart', async () => {
  const session = (id, n, cwd) => [header(id, { cwd, timestamp: at(n) }), user(n, 'Go')];
  const folder = tempFolder({
    'a.jsonl': session('0199aaaa-1111-7000', 2, '/work/acme/api'),
    'b.jsonl': session('0199aaaa-2222-7000', 1, '/work/bolt/api'),
  });
  expect((await viewOf(folder, { columns: 160 })).screen()).toMatch(/ 0199aaaa-1 [^]*acme\/api[^]*bolt\/api/);
});
