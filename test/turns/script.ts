// Writes sessions as scripts: each step is one entry, a second after the last.
import { call, entry, header, reply, result, user } from '../support/entries.js';

/** The steps are numbered from `from`, so that sessions of one store can have different times. */
export const session = (id, steps, from = 1, fields = {}) => [
  header(id, { timestamp: entry(from - 1, '').timestamp, ...fields }),
  ...steps.flat(2).map((step, at) => step(from + at)),
];

export const usage = (cacheRead, cacheWrite, cost = 0.25) => ({
  input: 0,
  output: 10,
  cacheRead,
  cacheWrite,
  cost: { total: cost },
});

export const ask = (text, fields) => (n) => user(n, text, fields);
export const say = (text, fields) => (n) => reply(n, text, { stopReason: 'stop', ...fields });
export const fail = (errorMessage) => (n) => reply(n, [], { stopReason: 'error', errorMessage, usage: undefined });
export const other = (type, fields) => (n) => entry(n, type, fields);
export const reset = other('reset', { reason: 'new' });
export const failEarly = (error) =>
  other('custom_message', { customType: 'run-failed-before-reply', content: 'Failed', details: { error } });

export const use = (tool, input, output = 'done', { isError = false, ...fields } = {}) => [
  (n) => reply(n, [call(`c${n}`, tool, input)], { stopReason: 'toolUse', ...fields }),
  (n) => result(n, `c${n - 1}`, output, { isError }),
];

export const run = (command, output, fields) => use('exec', { command }, output, fields);
export const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
