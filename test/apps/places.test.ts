// Logs that are not where, or as, their program left them.
import fs from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { ClaudeLog, CodexLog, text } from '../../bench/native-logs.js';
import { findAppFolders } from '../../src/apps/homes.js';
import { registerApp } from '../../src/index.js';
import { listSessions, usageReport } from '../../src/reports/index.js';
import { conversation, header, jsonl, reply, START, user } from '../support/entries.js';
import { tempFolder } from '../support/files.js';

afterEach(() => vi.unstubAllEnvs());

const PROJECT = 'projects/-home-ada-garden';
const STORE = 'agents/main/sessions';

const claude = (id, input, options) =>
  new ClaudeLog(id, options).prompt('Water the beans').reply(`m${input}`, [text('Done.')], [input, 1]);
const codex = new CodexLog().prompt('Sow the peas').answer('Sown.').count([20, 1]);
const transcript = (id, input) => jsonl([header(id), user(1, 'Dig'), reply(2, 'Dug.', { usage: { input } })]);

const gzip = (log) => gzipSync(String(log));
/** One frame with one block that is stored raw. */
function zstd(log) {
  const content = Buffer.from(String(log));
  const head = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x38, 0, 0, 0]);
  head.writeUIntLE((content.length << 3) | 1, 6, 3);
  return Buffer.concat([head, content]);
}

function useHome(files) {
  const home = tempFolder(Object.fromEntries(Object.entries(files).map(([name, log]) => [name, log.lines ?? log])));
  vi.stubEnv('HOME', home);
  for (const name of ['APPDATA', 'LOCALAPPDATA']) vi.stubEnv(name, '');
  return home;
}

const usage = (options) => usageReport({ cacheDir: false, ...options });
const sessions = async (options) => (await listSessions({ cacheDir: false, ...options })).sessions;
const whole = (input) => ({ totals: { input }, gaps: [], problems: [] });

describe('compressed in place', () => {
  const logs = {
    [`.claude/${PROJECT}/c1.jsonl`]: claude('c1', 1),
    [`.claude/${PROJECT}/c1/subagents/agent-a1.jsonl`]: claude('c1', 2, { agentId: 'a1' }),
    [`.codex/${codex.path}`]: codex,
    [`.openclaw/${STORE}/s1.jsonl`]: transcript('s1', 300),
    '.pi/agent/sessions/--garden--/p1.jsonl': transcript('p1', 4000),
  };
  const packed = (suffix, pack) =>
    Object.fromEntries(Object.entries(logs).map(([name, log]) => [name + suffix, pack(log)]));

  test.each([
    ['.gz', gzip],
    ['.zst', zstd],
    ['.zstd', zstd],
  ])("every app's logs are read as %s, alone or beside the plain files", async (suffix, pack) => {
    for (const plain of [{}, logs]) {
      const home = useHome({ ...plain, ...packed(suffix, pack) });
      expect(await usage({ app: 'all' })).toMatchObject(whole(4323));
      expect(await sessions({ dirs: [home] })).toHaveLength(5);
    }
  });

  test('one that is still being written costs nothing', async () => {
    useHome({ ...logs, ...packed('.gz', (log) => gzip(log).subarray(0, 150)) });
    expect(await usage({ app: 'all' })).toMatchObject(whole(4323));
  });

  test('a session that went on in a new plain file keeps its earlier calls', async () => {
    const name = `.claude/${PROJECT}/c1.jsonl`;
    useHome({ [`${name}.gz`]: gzip(claude('c1', 1)), [name]: claude('c1', 20, { time: START + 9e6 }) });
    expect(await sessions({ app: 'claude-code' })).toMatchObject([{ id: 'c1', usage: { input: 21 } }]);
  });

  test('an app that knows nothing of it gets it too, also in a folder of homes', async () => {
    registerApp({
      id: 'diary',
      name: 'Diary',
      icon: 'D',
      folders: () => [],
      recognizes: (folder) => path.basename(folder) === '.diary',
      list(root, listing) {
        for (const { name } of listing.readFolder(root))
          if (name.endsWith('.log')) listing.addFile(path.join(root, name), { id: name });
      },
    });
    const dirs = [tempFolder({ 'a/b/.diary/d1.log.gz': gzip(transcript('d1', 7)) })];
    expect(await sessions({ dirs })).toMatchObject([{ app: 'diary', usage: { input: 7 } }]);
  });
});

test.each(['c1.jsonl.superseded-1772323200000', 'c1.orphaned-1772323200000-ab.jsonl', 'c1.jsonl.superseded-17.gz'])(
  'a log set aside as %s adds only the calls that its session lacks',
  async (name) => {
    const early = claude('c1', 1).reply('m20', [text('More.')], [20, 1]);
    const live = new ClaudeLog('c1', { time: START + 9e6 }).prompt('Again').reply('m20', [text('More.')], [20, 50]);
    useHome({
      [`.claude/${PROJECT}/${name}`]: name.endsWith('.gz') ? gzip(early) : early,
      [`.claude/${PROJECT}/c1.jsonl`]: live,
    });
    expect(await sessions({ app: 'claude-code' })).toMatchObject([
      { id: 'c1', usage: { calls: 2, input: 21, output: 51 } },
    ]);
  },
);

describe('a folder of homes', () => {
  const home = (at, dot) => ({
    [`${at}/${dot}claude/${PROJECT}/c1.jsonl`]: claude('c1', 1),
    [`${at}/${dot}claude/history.jsonl`]: '{"display":"hello"}\n',
    [`${at}/${dot}codex/${codex.path}`]: codex,
    [`${at}/${dot}openclaw/${STORE}/s1.jsonl`]: transcript('s1', 300),
    [`${at}/${dot}pi/agent/sessions/--garden--/p1.jsonl`]: transcript('p1', 4000),
  });

  test.each([
    [undefined, 4321],
    ['all', 4321],
    ['claude-code', 1],
    ['codex', 20],
    ['openclaw', 300],
    ['pi', 4000],
  ])('with the app %s, each session counts once', async (app, input) => {
    const folder = useHome({ ...home('old/1/2/3/4/5/6/7/8/9/laptop', '.'), ...home('old/desk/pi', '') });
    expect(await usage({ app, dirs: [path.join(folder, 'old')] })).toMatchObject(whole(input));
    expect(await usage({ app, dirs: [path.join(folder, 'old/1')] })).toMatchObject(whole(input));
    expect(await sessions({ app, dirs: [folder] })).toHaveLength(input === 4321 ? 4 : 1);
  });

  test('the copy that goes furthest is shown, and what one has lost is no gap', async () => {
    const index = JSON.stringify({ 'agent:main:main': { sessionId: 's2', totalTokens: 5 } });
    const folder = tempFolder({
      [`a/.openclaw/${STORE}/s1.jsonl`]: conversation('s1').slice(0, 2),
      [`a/.openclaw/${STORE}/sessions.json`]: index,
      [`b/.openclaw/${STORE}/s1.jsonl`]: conversation('s1'),
      [`b/.openclaw/${STORE}/s2.jsonl`]: transcript('s2', 5),
    });
    expect((await sessions({ dirs: [folder] })).find(({ id }) => id === 's1').messages).toBe(3);
    expect((await usage({ dirs: [folder] })).gaps).toEqual([]);
  });

  test('packages and links that lead back up are not searched, and loose transcripts are read', async () => {
    const folder = useHome({
      ...home('old/node_modules/x', '.'),
      ...home('elsewhere', '.'),
      'old/notes/s9.jsonl': transcript('s9', 9),
    });
    fs.symlinkSync(folder, path.join(folder, 'old/notes/up'), 'junction');
    fs.symlinkSync(path.join(folder, 'old'), path.join(folder, 'old/notes/loop'), 'junction');
    fs.symlinkSync(path.join(folder, 'elsewhere/.codex'), path.join(folder, 'old/.codex'), 'junction');
    expect(await usage({ dirs: [path.join(folder, 'old')] })).toMatchObject(whole(29));
  });

  test('a search that is cut short says so', () => {
    const folder = tempFolder({ 'a/b/c/.codex/config.toml': '' });
    expect(findAppFolders(folder, Infinity, 3)).toMatchObject({ found: [], problem: { code: 'unreadable' } });
    expect(findAppFolders(folder, Infinity, 4).problem).toBeUndefined();
  });

  test("a copy's settings name its own folders", async () => {
    const folder = tempFolder({
      'a/.pi/agent/settings.json': '{"sessionDir":"/home/ada/logs"}',
      'a/logs/p1.jsonl': transcript('p1', 1),
      'a/.openclaw/openclaw.json': '{"session":{"store":"~/store/{agentId}/sessions.json"}}',
      'a/store/main/s1.jsonl': transcript('s1', 20),
    });
    expect(await usage({ app: 'pi', dirs: [folder] })).toMatchObject(whole(1));
    expect(await usage({ dirs: [path.join(folder, 'a/.openclaw')] })).toMatchObject(whole(20));
  });
});

describe('moved', () => {
  test('a variable can list several folders, or name one that has a comma', async () => {
    useHome({
      [`a/${PROJECT}/c1.jsonl`]: claude('c1', 1),
      [`b/${PROJECT}/c2.jsonl`]: claude('c2', 2),
      [`c,d/${codex.path}`]: codex,
    });
    vi.stubEnv('CLAUDE_CONFIG_DIR', '~/a, ~/b,~/gone,');
    vi.stubEnv('CODEX_HOME', '~/c,d');
    expect(await usage({ app: 'all' })).toMatchObject(whole(23));
  });

  test.each(['.pi/agent', 'elsewhere'])("the sessionDir in %s is read beside Pi's earlier sessions", async (agent) => {
    const home = useHome({
      [`${agent}/settings.json`]: '{"sessionDir":"~/logs"}',
      [`${agent}/sessions/--garden--/p1.jsonl`]: transcript('p1', 1),
      'logs/p2.jsonl': transcript('p2', 20),
    });
    if (agent === 'elsewhere') vi.stubEnv('PI_CODING_AGENT_DIR', '~/elsewhere');
    expect(await usage({ app: 'pi' })).toMatchObject(whole(21));
    fs.rmSync(path.join(home, 'logs'), { recursive: true });
    expect(await usage({ app: 'pi' })).toMatchObject({ totals: { input: 1 }, complete: false });
  });

  test.each(['Library/Application Support', 'AppData/Roaming', 'AppData/Local/Packages/Claude_x1/LocalCache/Roaming'])(
    "Cowork's tasks in %s are found, and their audit logs left alone",
    async (appData) => {
      const account = `${appData}/Claude/local-agent-mode-sessions/org/account`;
      const home = useHome({
        [`${account}/local_1/.claude/${PROJECT}/c1.jsonl`]: claude('c1', 1),
        [`${account}/local_1/audit.jsonl`]: claude('c1', 500),
        [`${account}/local_1/uploads/data.jsonl`]: 'no log',
        [`${account}/agent/local_2/.claude/${PROJECT}/c2.jsonl`]: claude('c2', 20),
        [`${account}/local_3/audit.jsonl`]: claude('c3', 500),
      });
      const expected = { ...whole(21), gaps: [{ code: 'missing-transcript', sessionId: 'local_3' }] };
      expect(await usage({ app: 'claude-code' })).toMatchObject(expected);
      expect(await usage({ dirs: [home] })).toMatchObject(expected);
    },
  );
});

test.each([
  ['a BOM and CRLF', (json) => `\ufeff${json}\r\n`],
  ['UTF-16', (json) => Buffer.from(`\ufeff${json}\r\n`, 'utf16le')],
  ['big-endian UTF-16', (json) => Buffer.from(`\ufeff${json}`, 'utf16le').swap16()],
  ['gzip', gzip, '.gz'],
])('indexes and settings with %s lose nothing', async (_, encode, suffix = '') => {
  const save = (value) => encode(JSON.stringify(value));
  useHome({
    [`.codex/${codex.path}`]: codex,
    [`.codex/session_index.jsonl${suffix}`]: save({ id: codex.id, thread_name: 'Pëas' }),
    '.openclaw/openclaw.json': save({ session: { store: '~/store/sessions.json' } }),
    [`store/sessions.json${suffix}`]: save({ 'agent:main:main': { sessionId: 's1', label: 'Bëds' } }),
    'store/s1.jsonl': transcript('s1', 1),
    '.pi/agent/settings.json': save({ sessionDir: '~/lögs' }),
    'lögs/p1.jsonl': transcript('p1', 2),
  });
  expect((await sessions({ app: 'all' })).map(({ title }) => title).sort()).toEqual(['Bëds', 'Dig', 'Pëas']);
});
