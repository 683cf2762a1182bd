// OpenClaw stores a run that fails before any reply as one entry, often with no prompt.
import { expect, test } from 'vitest';
import { listTurns } from '../../src/reports/index.js';
import { TurnTracker } from '../../transforms/rules/turn-tracker.js';
import { TurnCounter } from '../../transforms/rules/turns.js';
import { groupTurnsState } from '../../transforms/turn-state.js';
import { clawparse } from '../support/cli.js';
import { jsonl } from '../support/entries.js';
import { tempFolder } from '../support/files.js';
import { parse } from '../support/streams.js';
import { ask, fail, failEarly, other, run, say, session } from './script.js';

const failed = (runId) =>
  other('custom_message', { customType: 'run-failed-before-reply', details: { runId, error: 'No credit' } });
const attempt = (runId) => other('custom', { customType: 'openclaw:prompt-error', data: { runId, error: 'Busy' } });
const ends = (runId, stopReason = 'stop') => say('So.', { stopReason, __openclaw: { runId } });
const later = (step) => (n) => step(n + 600);

test.each([
  ['after a prompt', [ask('Dig'), failed('a')], ['error']],
  ['after tools', [ask('Dig'), run('ls'), later(failed('a'))], ['error']],
  ['in a row', [ask('Dig'), failed('a'), failed('b'), failed('c')], ['error', 'error', 'error']],
  ['in a row with no ids', [failEarly('No'), failEarly('No')], ['error', 'error']],
  ['stored twice', [failed('a'), failed('a')], ['error']],
  ['after a turn that went well', [ask('Dig'), ends('a'), failed('b')], ['done', 'error']],
  ['long after a reply with no id', [ask('Dig'), say('Dug.'), later(failed('b'))], ['done', 'error']],
  ['after its own error', [ask('Dig'), ends('a', 'error'), later(failed('a'))], ['error']],
  ['just after an error with no id', [ask('Dig'), fail('Busy'), failed('a')], ['error']],
  ['after its own attempts', [ask('Dig'), attempt('a'), attempt('a'), failed('a'), failed('b')], ['error', 'error']],
  ['before a run that goes well', [failed('a'), ends('b')], ['error', 'done']],
])('a failure %s', async (_, steps, outcomes) => {
  const entries = session('s1', steps);
  const { turns } = await listTurns({ dirs: [tempFolder({ 's1.jsonl': entries })], cacheDir: false });
  expect(turns.map(({ outcome }) => outcome).reverse()).toEqual(outcomes);

  // The stages' rule, carried across a stored state at every event.
  const given = [];
  const counter = new TurnCounter();
  let tracker = new TurnTracker(() => {});
  for (const event of await parse(jsonl(entries))) {
    const [[, state]] = groupTurnsState.parse(JSON.parse(JSON.stringify([['s1', tracker.state()]])));
    tracker = new TurnTracker(({ outcome }) => given.push(outcome), state);
    tracker.write(event);
    counter.write(event);
  }
  tracker.close();
  expect([given, counter.turns]).toEqual([outcomes, outcomes.length]);
});

test('each is in alerts, activity and show', () => {
  const dir = tempFolder({ 's1.jsonl': session('s1', [ask('Dig'), ends('a'), failed('b'), failed('c')]) });
  const since = ['--dir', dir, '--since', '2026-01-01'];
  expect(clawparse(['alerts', '--json', ...since]).json().alerts).toMatchObject([{ code: 'failing', turn: 3 }]);
  expect(clawparse(['activity', '--json', ...since]).json().failedTurns).toMatchObject([
    { sessionId: 's1', turn: 2, error: 'No credit' },
    { sessionId: 's1', turn: 3, error: 'No credit' },
  ]);
  expect(clawparse(['activity', ...since]).stdout).toMatch(/✗ .* s1 turn 2: No credit/);
  expect(clawparse(['show', 's1', '--dir', dir]).stdout).toMatch(/turn 2 · error\n +No credit[^]*turn 3 · error/);
});
