import fs from 'node:fs';
import path from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { CodexLog } from '../../bench/native-logs.js';
import { statusLine } from '../../src/apps/claude-code/status-line.js';
import { alertReport, limitsReport, usageReport } from '../../src/reports/index.js';
import { keepLimits, keptLimitsFile } from '../../src/store/kept-limits.js';
import { ROOT, tempFolder, writeFile } from '../support/files.js';

const HOUR = 3_600_000;
const NOW = Date.UTC(2026, 2, 1, 12);
const iso = (hours) => new Date(NOW + hours * HOUR).toISOString();
const epoch = (hours) => (NOW + hours * HOUR) / 1000;
const window = (used_percent, hours, window_minutes = 300) => ({
  used_percent,
  window_minutes,
  resets_at: epoch(hours),
});

beforeEach(() => {
  vi.useFakeTimers({ now: NOW, toFake: ['Date'] });
  vi.stubEnv('CLAWPARSE_DATA_DIR', tempFolder());
});
afterEach(() => void (vi.useRealTimers(), vi.unstubAllEnvs()));

/** A thread that was told each of these in turn, from this many hours ago. */
function told(hoursAgo, ...readings) {
  const log = new CodexLog({ time: NOW - hoursAgo * HOUR });
  for (const reading of readings) log.prompt('Go').answer('Done').count([10, 5], reading).done();
  return log;
}
const filesOf = (logs, home = '') => Object.fromEntries(logs.map((log) => [home + log.path, String(log)]));
const storeOf = (...logs) => ({ dirs: [tempFolder(filesOf(logs))], cacheDir: false as const });
const limitsOf = async (...logs) => (await limitsReport(storeOf(...logs))).limits;
const shares = (limits) => limits.map(({ usedPercent }) => usedPercent);

test('the latest reading of each window stands, across threads and limit ids', async () => {
  const main = (used) => ({ limit_id: 'codex', primary: window(used, 2), secondary: window(7, 90, 10_080) });
  const spark = { limit_id: 'codex_x', limit_name: 'Spark', primary: window(3, 4), secondary: null };
  expect(await limitsOf(told(2, main(10)), told(1, main(20), main(30), spark, null, { primary: null }))).toMatchObject([
    { app: 'codex', windowMinutes: 300, usedPercent: 30, resetsAt: iso(2), hasReset: false },
    { app: 'codex', windowMinutes: 10_080, usedPercent: 7, resetsAt: iso(90) },
    { name: 'Spark', usedPercent: 3 },
  ]);
});

test('older spellings are read, and 299 minutes are the same window as 300', async () => {
  const relative = told(1, { primary: { used_percent: 12, window_minutes: 299, resets_in_seconds: 7200 } });
  const [{ resetsAt, readAt }] = await limitsOf(relative);
  expect(Date.parse(resetsAt) - Date.parse(readAt)).toBe(2 * HOUR);
  expect(shares(await limitsOf(relative, told(0.5, { primary: window(15, 1) })))).toEqual([15]);

  const flat = { primary_used_percent: 9, primary_window_minutes: 300, secondary_used_percent: 4 };
  expect(await limitsOf(told(1, flat))).toMatchObject([
    { usedPercent: 9, windowMinutes: 300, resetsAt: null },
    { usedPercent: 4, windowMinutes: null },
  ]);
  expect((await limitsOf(told(6, flat)))[0]).toMatchObject({ usedPercent: 9, hasReset: true });
});

test("a fork's copy, and a count that only repeats, bring no new reading", async () => {
  const old = { primary: window(10, 2) };
  const parent = told(2, old);
  const newer = told(1, { primary: window(60, 2) });
  const fork = parent.wait(5400).fork().wait(5).prompt('On').count(undefined, old);
  expect(shares(await limitsOf(parent, newer, fork))).toEqual([60]);
  expect(shares(await limitsOf(parent.count(undefined, old), newer))).toEqual([60]);
});

test('a reading between the usage and the items of a reply does not part them', async () => {
  const log = told(1)
    .prompt('Go')
    .count([10, 5], { primary: window(5, 2) });
  const { totals } = await usageReport(storeOf(log.answer('Done').done()));
  expect(totals).toMatchObject({ calls: 1, unmeteredCalls: 0 });
});

test('a window that has reset is not used, and the pace says whether one runs out first', async () => {
  const limitAt = async (...reading) => (await limitsOf(told(0.5, { primary: window(...reading) })))[0];
  expect(await limitAt(95, -0.1)).toMatchObject({ usedPercent: 95, hasReset: true });
  expect((await limitAt(50, 3)).runsOutAt).toBe(iso(2));
  expect((await limitAt(30, 3)).runsOutAt).toBeUndefined();
});

test("Codex's limit counts where OpenClaw ran it", async () => {
  const home = tempFolder(filesOf([told(1, { primary: window(33, 2) })], '.openclaw/agents/main/agent/codex-home/'));
  fs.mkdirSync(path.join(home, '.openclaw/agents/main/sessions'));
  vi.stubEnv('HOME', home);
  for (const app of [undefined, 'codex'])
    expect((await limitsReport({ app, cacheDir: false })).limits).toMatchObject([{ app: 'codex', usedPercent: 33 }]);
  expect((await limitsReport({ app: 'claude-code', cacheDir: false })).limits).toEqual([]);
});

test("an SDK stream's and Copilot's limits are read, but not those with no share", async () => {
  const event = (rate_limit_info) => ({ type: 'rate_limit_event', session_id: 's', rate_limit_info });
  const quota = { entitlementRequests: 300, usedRequests: 75, resetDate: iso(48) };
  const quotaSnapshots = { premium_interactions: quota, chat: { ...quota, isUnlimitedEntitlement: true } };
  const record = (type, data) => ({ type, id: type, parentId: null, timestamp: iso(-1), data });
  const dir = tempFolder({
    'run.jsonl': [
      { type: 'system', subtype: 'init', session_id: 's', timestamp: iso(-1) },
      event({ unifiedWindows: { five_hour: { utilization: 0.28, resetsAt: epoch(1) } } }),
      event({ status: 'allowed', rateLimitType: 'seven_day', resetsAt: epoch(9) }),
      event({ status: 'rejected', rateLimitType: 'seven_day_opus', resetsAt: epoch(9) }),
    ],
    '.copilot/session-state/c/events.jsonl': [
      record('session.start', { sessionId: 'c', copilotVersion: '1.0.100', startTime: iso(-1) }),
      record('model.model_call_success', { quotaSnapshots }),
    ],
  });
  expect((await limitsReport({ dirs: [dir], cacheDir: false })).limits).toMatchObject([
    { app: 'claude-code', windowMinutes: 300, usedPercent: 28, resetsAt: iso(1) },
    { app: 'claude-code', name: 'opus', usedPercent: 100 },
    { app: 'copilot', name: 'premium_interactions', usedPercent: 25, resetsAt: iso(48) },
  ]);
});

test('an alert is about one window, though its share grows and its reset drifts', async () => {
  const alertsAt = async (used, hours) =>
    (await alertReport({ ...storeOf(told(0.5, { primary: window(used, hours) })), only: ['limit'] })).alerts;
  expect([await alertsAt(89, 1), await alertsAt(99, -0.1)]).toEqual([[], []]);
  const [[first], [later], [next]] = [await alertsAt(90, 0.999), await alertsAt(97, 1.001), await alertsAt(95, 5)];
  expect(first).toMatchObject({ code: 'limit', limit: { app: 'codex', usedPercent: 90 } });
  const sharesCause = (other) => first.causes.some((cause) => other.causes.includes(cause));
  expect([later, next].map(sharesCause)).toEqual([true, false]);
});

async function keep(session_id, used_percentage, hours = 2) {
  const five_hour = { used_percentage, resets_at: epoch(hours) };
  await keepLimits('claude-code', statusLine.read({ session_id, rate_limits: { five_hour } }));
  return shares((await limitsReport({ cacheDir: false })).limits)[0];
}

test("an idle session's reading replaces no newer one, but a share that a session sees change does", async () => {
  expect([await keep('idle', 30), await keep('busy', 50), await keep('idle', 30)]).toEqual([30, 50, 50]);
  expect([await keep('unseen', 40), await keep('older', 99, -1)]).toEqual([50, 50]);
  expect([await keep('busy', 5), await keep('idle', 30), await keep('next', 1, 7)]).toEqual([5, 5, 1]);
  expect((await limitsReport({ dirs: [tempFolder()] })).limits).toEqual([]);
});

test('the stored sample opens, a damaged file is replaced, and one of a later release is left alone', async () => {
  fs.copyFileSync(path.join(ROOT, 'fixtures/formats/limits-1.json'), keptLimitsFile());
  expect((await limitsReport({ cacheDir: false })).limits).toMatchObject([
    { app: 'claude-code', windowMinutes: 300, usedPercent: 42.5, resetsAt: iso(2), readAt: iso(-1) },
  ]);
  writeFile(keptLimitsFile(), '{"version":1,"limits":[null,');
  expect(await keep('a', 8)).toBe(8);
  writeFile(keptLimitsFile(), '{"version":2}');
  await keep('a', 9);
  expect(fs.readFileSync(keptLimitsFile(), 'utf8')).toBe('{"version":2}');
});
