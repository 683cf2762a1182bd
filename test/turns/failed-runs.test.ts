// OpenClaw stores a run that fails before any reply as one entry, often with no prompt.
import { expect, test } from 'vitest';
import { listTurns } from '../../src/reports/index.js';
import { TurnTracker } from '../../transforms/rules/turn-tracker.js';
import { TurnCounter } from '../../transforms/rules/turns.js';
import { groupTurnsState } from '../../transforms/turn-state.js';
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
