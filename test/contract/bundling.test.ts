import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { cleanEnv } from '../support/cli.js';
import { TestDatabase } from '../support/database.js';
import { conversation } from '../support/entries.js';
import { ROOT, tempFolder } from '../support/files.js';
import { stateFolder } from '../support/store.js';

/** Runs the bundle in a folder where only libsql can be found. */
function bundleAndRun(contents, options) {
  const cwd = tempFolder({ 'node_modules/.keep': '' });
  fs.symlinkSync(path.join(ROOT, 'node_modules/libsql'), path.join(cwd, 'node_modules/libsql'), 'junction');
  const outfile = path.join(cwd, options.format === 'esm' ? 'app.mjs' : 'app.cjs');
  buildSync({ stdin: { contents, resolveDir: ROOT }, bundle: true, outfile, logLevel: 'silent', ...options });
  const { stdout, stderr } = spawnSync(process.execPath, [outfile], { cwd, env: cleanEnv(), encoding: 'utf8' });
  return stdout + stderr;
}

test.each(['cjs', 'esm'])('a Node program runs when bundled as %s, with only libsql external', (format) => {
  const state = stateFolder({ 's1.jsonl': conversation() });
  new TestDatabase(state, { compressFrom: 0 }).add('rows', conversation('rows', 10)).close();
  const program = `import { usageReport } from 'clawparse';
    usageReport({ dirs: [${JSON.stringify(state)}] }).then(({ totals, complete }) => console.log(totals.calls, complete));`;
  expect(bundleAndRun(program, { platform: 'node', format, external: ['libsql'] })).toBe('4 true\n');
});

test('clawparse/events bundles for a browser', () => {
  const program = `import { eventSchema } from 'clawparse/events';
    console.log(eventSchema.safeParse({ type: 'reset' }).success, eventSchema.safeParse({ type: 'nap' }).success);`;
  expect(bundleAndRun(program, { platform: 'browser', format: 'esm' })).toBe('true false\n');
});

test("the CLI's chunks share their exports as plain values, since getters slow a scan", () => {
  const folder = path.join(ROOT, 'dist/bin');
  const chunks = fs.readdirSync(folder).filter((name) => /^(?:core|store|reader)-[\w-]{8}\.cjs$/.test(name));
  expect(chunks).toHaveLength(3);
  const hasGetters = (name) => fs.readFileSync(path.join(folder, name), 'utf8').includes('defineProperty(exports,');
  expect(chunks.filter(hasGetters)).toEqual([]);
});
