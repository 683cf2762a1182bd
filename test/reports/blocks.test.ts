import { expect, onTestFinished, test, vi } from 'vitest';
import { ClaudeLog, text } from '../../bench/native-logs.js';
import { usageSheet } from '../../src/render/reports/usage.js';
import { renderSheet } from '../../src/render/sheet.js';
import { Calendar } from '../../src/reports/calendar.js';
import { usageReport } from '../../src/reports/index.js';
import { at, header, reply, START } from '../support/entries.js';
import { tempFolder } from '../support/files.js';
import { stateFolder } from '../support/store.js';

const HOUR = 3600;

const session = (id, cwd, hours) => [header(id, { cwd }), ...hours.map((hour) => reply(hour * HOUR, 'Done.'))];

/** The first call opens a window at 01:00. The next opens at the moment that it closes, and the third at 22:00. */
const garden = () =>
  stateFolder({
    'a.jsonl': session('a', '/beans', [1.75, 6, 22.5, 26]),
    'b.jsonl': session('b', '/peas', [5.75, 3, 10.5]),
  });

const reportOf = (options) => usageReport({ dirs: [garden()], cacheDir: false, by: ['block'], ...options });

const blocksOf = async (options) =>
  (await reportOf(options)).rows.map(({ block, calls }) => [(Date.parse(block) - START) / HOUR / 1000, calls]);

test.each(['UTC', 'Asia/Kathmandu'])('a window opens at the hour of its first call, in %s too', async (timezone) => {
  expect((await blocksOf({ timezone })).join(' ')).toBe('1,3 6,2 22,2');
});

test.each([
  [{ since: new Date(at(2 * HOUR)) }, '1,2 6,2 22,2'],
  [{ since: new Date(at(25 * HOUR)) }, '22,1'],
  [{ project: ['/peas'] }, '1,2 6,1'],
  [{ session: ['b'], until: new Date(at(4 * HOUR)) }, '1,1'],
  [{ by: ['block', 'day'], timezone: 'UTC' }, '1,3 6,2 22,1 22,1'],
])('no window moves for %j', async (options, expected) => {
  expect((await blocksOf(options)).join(' ')).toBe(expected);
});

test('each app has its own windows, and the text says which are open', async () => {
  const log = new ClaudeLog('c', { time: START + 1.5 * HOUR * 1000 }).prompt('Go').reply('m1', [text('One')], [1, 1]);
  log.wait(23 * HOUR).reply('m2', [text('Two')], [1, 1]);
  const dirs = [garden(), tempFolder({ 'projects/-garden/c.jsonl': String(log) })];
  vi.useFakeTimers({ toFake: ['Date'], now: START + 27.5 * HOUR * 1000 });
  onTestFinished(() => void vi.useRealTimers());
  const report = await reportOf({ dirs });
  expect(report.rows).toMatchObject([
    { block: at(HOUR), blockEnd: at(6 * HOUR), app: 'openclaw', calls: 3, isOpen: false },
    { block: at(HOUR), app: 'claude-code', calls: 1, isOpen: false },
    { block: at(6 * HOUR), app: 'openclaw' },
    { block: at(22 * HOUR), app: 'openclaw', isOpen: false },
    { block: at(24 * HOUR), app: 'claude-code', isOpen: true },
  ]);
  const screen = { width: 80, hasColour: false, calendar: new Calendar('Asia/Kolkata') };
  const shown = renderSheet(screen, usageSheet(screen, report, String));
  expect(shown.match(/^.* open /gm)).toEqual(['2026-03-02 05:30–10:30 open ', 'The open ']);
  expect(shown).toContain('claude-code closes at 10:30, in 1 h 30 min.');
});
