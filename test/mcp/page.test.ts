import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pageOf } from '../../src/mcp/page.js';

const LISTS = { rows: (page) => page.rows, gaps: (page) => page.gaps, 'changes.jobs': (page) => page.changes.jobs };

const item = fc.oneof(
  { weight: 60, arbitrary: fc.nat(400).map((length) => ({ text: 'é'.repeat(length) })) },
  fc.nat(30_000).map((length) => ({ text: '🌱"'.repeat(length) })),
  fc.nat(3000).map((length) => ({ input: Object.fromEntries(Array.from({ length }, (_, n) => [`key${n}`, [n]])) })),
  fc.constant({ input: { ['k'.repeat(30_000)]: 1 } }),
);
const list = fc.array(item, { maxLength: 400, size: 'max' });

test('every page is bounded and has the totals, and following `more` gives back the whole report', () => {
  const property = fc.property(list, list, list, (rows, gaps, jobs) => {
    const report = { rows, totals: { cost: 1.5 }, changes: { jobs }, gaps };
    const rebuilt = { rows: [], gaps: [], 'changes.jobs': [] };
    const pieces = {};
    const positions = new Map([['rows 0', { part: 'rows', offset: 0 }]]);
    for (const position of positions.values()) {
      const page = pageOf(report, { name: 'rows' }, position);
      expect(Buffer.byteLength(JSON.stringify(page))).toBeLessThanOrEqual(24_000);
      for (const { next } of page.more ?? []) positions.set(`${next.part} ${next.offset}`, next);
      if ('json' in page) {
        pieces[page.part] = (pieces[page.part] ?? '') + page.json;
        continue;
      }
      expect(page.totals).toEqual(report.totals);
      for (const [name, listOf] of Object.entries(LISTS))
        listOf(page).forEach((one, at) => (rebuilt[name][at + (name === position.part ? position.offset : 0)] = one));
    }
    for (const [name, listOf] of Object.entries(LISTS)) {
      const whole = rebuilt[name].map((one, at) => pieces[`${name}.${at}`] ?? JSON.stringify(one));
      expect(whole.join()).toBe(JSON.stringify(listOf(report)).slice(1, -1));
    }
  });
  fc.assert(property, { seed: 26, numRuns: 6, endOnFailure: true });
});
