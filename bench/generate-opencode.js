// A seeded OpenCode database: a few long sessions and many short ones, some with sub-agents and some forked.
import fs from 'node:fs';
import path from 'node:path';
import { QUANTILES, WORDS } from './generate-native.js';
import { OpenCodeSession, runSql, tokens, writeDatabase } from './opencode-store.js';
import { createRandom } from './random.js';

const SESSIONS_PER_WRITE = 10;

/**
 * Writes a data folder of about that many bytes, and returns its true totals. With the layout `events`, the log of
 * events takes most of them, and no reader needs it. The `first` has only messages, and so is the harder.
 */
export function generateOpenCodeStore(folder, bytes, seed = 1, layout = 'events') {
  const random = createRandom(seed);
  const pool = Array.from({ length: 60_000 }, () => random.pick(WORDS)).join(' ');
  const totals = { calls: 0, input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const draw = (what) => random.fromQuantiles(QUANTILES[what]);
  const textOf = (what, start = random.below(pool.length / 2)) => pool.slice(start, start + draw(what));
  let time = Date.UTC(2026, 5, 1);
  const open = (options) => new OpenCodeSession(`ses_${random.hex(26)}`, { time: (time += 1_800_000), ...options });

  function finish(session) {
    const counts = tokens(1 + random.below(50), 20 + random.below(900), random.below(150_000), random.below(4000));
    totals.calls++;
    totals.input += counts.input;
    totals.output += counts.output;
    totals.cacheRead += counts.cache.read;
    totals.cacheWrite += counts.cache.write;
    session.finish(counts, counts.total / 1e6).wait(random.below(5));
  }

  function converse(session, turns) {
    for (let turn = 0; turn < turns; turn++) {
      session.wait(20).prompt(textOf('prompt'));
      for (let step = draw('steps'); step > 1; step--) {
        const [output, isShell] = [textOf('output'), random.chance(0.4)];
        session.start();
        if (random.chance(0.4)) session.say(textOf('reply'), 'reasoning');
        if (isShell) session.call('bash', { command: textOf('input') });
        else session.call('read', { filePath: `/home/gardener/plot/${random.hex(4)}.ts` });
        const metadata = isShell ? { output, exit: Number(random.chance(0.1)) } : { preview: output.slice(0, 800) };
        finish(session.result({ output, metadata }));
      }
      finish(session.start().say(textOf('reply')));
    }
    return session;
  }

  function family() {
    const sessions = [converse(open({ title: textOf('prompt').slice(0, 40) }), draw('turns'))];
    while (random.chance(0.3)) sessions.push(converse(open({ parentID: sessions[0].id }), 1));
    if (random.chance(0.05)) sessions.push(converse(sessions[0].fork(`ses_${random.hex(26)}`), 2));
    return sessions.flatMap(({ changes }) => changes);
  }

  const file = path.join(folder, 'opencode.db');
  do {
    writeDatabase(file, Array.from({ length: SESSIONS_PER_WRITE }, family).flat(), layout);
    runSql(file, 'PRAGMA wal_checkpoint(TRUNCATE)');
  } while (fs.statSync(file).size < bytes);
  return { files: 1, bytes: fs.statSync(file).size, ...totals };
}
