import { expect, test } from 'vitest';
import { Calendar } from '../../dist/src/reports/calendar.js';

const berlin = new Calendar('Europe/Berlin');
/** Tuesday 31 March there, two days after the clocks changed, and still Monday in UTC. */
const NOW = Date.parse('2026-03-30T22:30:00Z');

const local = (time) => berlin.format(time).slice(0, 16).replace(' 00:00', '');

test.each([
  ['week', '2026-03-30', '2026-04-06'],
  ['This  Week', '2026-03-30', '2026-04-06'],
  ['last week', '2026-03-23', '2026-03-30'],
  ['last-week', '2026-03-23', '2026-03-30'],
  ['month', '2026-03-01', '2026-04-01'],
  ['last month', '2026-02-01', '2026-03-01'],
  ['year', '2026-01-01', '2027-01-01'],
  ['last year', '2025-01-01', '2026-01-01'],
  ['MONDAY', '2026-03-30', '2026-03-31'],
  ['mon', '2026-03-30', '2026-03-31'],
  ['tues', '2026-03-31', '2026-04-01'],
  ['last tuesday', '2026-03-24', '2026-03-25'],
  ['sun', '2026-03-29', '2026-03-30'],
  ['this friday', '2026-04-03', '2026-04-04'],
  ['Yesterday', '2026-03-30', '2026-03-31'],
  ['3 days ago', '2026-03-28', '2026-03-29'],
  ['a week ago', '2026-03-24', '2026-03-25'],
  ['1 month ago', '2026-02-28', '2026-03-01'],
  ['march', '2026-03-01', '2026-04-01'],
  ['last march', '2025-03-01', '2025-04-01'],
  ['Dec', '2025-12-01', '2026-01-01'],
  ['may 2024', '2024-05-01', '2024-06-01'],
  ['2 hours ago', '2026-03-30 22:30', '2026-03-30 22:30'],
  ['last 2 days', '2026-03-28 23:30', '2026-03-28 23:30'],
  ['saturday 9:15', '2026-03-28 09:15', '2026-03-28 09:15'],
  ['yesterdayT22:00', '2026-03-30 22:00', '2026-03-30 22:00'],
  ['2026-01-05T09:30', '2026-01-05 09:30', '2026-01-05 09:30'],
])('%s runs from %s to %s', (text, from, to) => {
  const { start, end } = berlin.parse(text, NOW);
  expect([local(start), local(end)]).toEqual([from, to]);
});

test.each(['next week', 'last', 'mo', 'monday 2026', '1M', 'someday 10:00'])('refuses %s', (text) => {
  expect(() => berlin.parse(text, NOW)).toThrow('is not a time');
});
