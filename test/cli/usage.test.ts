import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { clawparse } from '../support/cli.js';
import { conversation, reply } from '../support/entries.js';
import { tempFolder } from '../support/files.js';

const store = (more = {}) =>
  tempFolder({ 'a.jsonl': [...conversation(), reply(5, 'ok', { model: '=homebrew', usage: { input: 9 } })], ...more });

test('the table fits 80 columns, with bars and cache hits, and shows nothing unpriced as free', () => {
  const { stdout } = clawparse(['usage', '--by', 'model', '--dir', store()], { env: { COLUMNS: '80' } });
  expect(stdout).toMatch(/acme-large .* 89% +\$0\.5000 +█{10}\n=homebrew .* unpriced\n/);
  expect(stdout).toContain('No price for acme/=homebrew (1 call)');
  expect(Math.max(...stdout.split('\n').map((line) => line.length))).toBeLessThanOrEqual(80);
});

test('CSV has exact figures, and the estimate from a prices file in its own column', () => {
  const folder = store({ 'prices.json': '{"=homebrew": {"input": 1000, "output": 0}}' });
  const args = [
    'usage',
    '--by',
    'model',
    '--format',
    'csv',
    '--dir',
    folder,
    '--prices',
    path.join(folder, 'prices.json'),
  ];
  expect(clawparse(args).stdout.split('\n')).toEqual([
    'model,calls,input,output,cacheRead,cacheWrite,totalTokens,cost,unpricedCalls,estimatedCost,estimatedCalls,totalCost',
    'acme-large,2,20,10,200,4,234,0.5,0,0,0,0.5',
    "'=homebrew,1,9,0,0,0,9,,1,0.009,1,0.009",
    '',
  ]);
});

test.each([
  ['{"a": {"input": 1}}', '"a" needs a number, 0 or more, for "output"'],
  ['{"a": {"input": 1, "output": 1, "cache": 1}}', 'unknown rate, "cache"'],
  ['a,b', 'one JSON object'],
])('a wrong prices file says what is wrong: %s', (prices, cause) => {
  const folder = store({ 'prices.json': prices });
  const { status, stderr } = clawparse(['usage', '--dir', folder, '--prices', path.join(folder, 'prices.json')]);
  expect([status, stderr]).toEqual([2, expect.stringContaining(cause)]);
});

test.each(['usage', 'sessions'])('%s --json, from the index, loads no heavy library and no page code', (command) => {
  const folder = store({
    'list.cjs': `const fs = require('node:fs');
      const { readFileSync } = fs;
      fs.readFileSync = (file, ...rest) => (/js$/.test(file) && console.error(file), readFileSync(file, ...rest));`,
  });
  const env = { CLAWPARSE_CACHE_DIR: tempFolder() };
  clawparse([command, '--dir', folder], { env });
  const loadsHeavyCode = (...args) =>
    clawparse([...args, '--dir', folder], { nodeArgs: ['-r', path.join(folder, 'list.cjs')], env })
      .stderr.trim()
      .split('\n')
      .some(
        (file) =>
          /node_modules.(marked|@pydantic)/.test(file) || /ZodObject|<!doctype/i.test(fs.readFileSync(file, 'utf8')),
      );
  expect(loadsHeavyCode(command, '--json')).toBe(false);
  expect([loadsHeavyCode(command, '--format', 'html'), loadsHeavyCode('show', 'latest')]).toEqual([true, true]);
});
