import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { exportTable, toolReport, usageReport } from '../../src/index.js';

export const ID_COLUMNS = { calls: 'callId', turns: 'turnId', tools: 'toolCallId', sessions: 'sessionId' };

export async function exported(table, query) {
  const out = new PassThrough();
  const written = text(out);
  await exportTable(table, { cacheDir: false, ...query, out });
  out.end();
  return written;
}

export const rowsOf = async (table, query) =>
  (await exported(table, query))
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));

export async function tablesOf(query) {
  const tables = {};
  for (const table of Object.keys(ID_COLUMNS)) tables[table] = await rowsOf(table, query);
  return tables;
}

const sum = (rows, field) => rows.reduce((total, row) => total + row[field], 0);

const FIGURES = ['calls', 'input', 'output', 'cacheRead', 'cacheWrite', 'totalTokens'].concat(
  ['cost', 'estimatedCost', 'totalCost'],
  ['unpricedCalls', 'estimatedCalls', 'unmeteredCalls'],
);

function expectSums(rows, figures, what) {
  for (const field of FIGURES) expect(sum(rows, field), `${field} of ${what}`).toBeCloseTo(figures[field] ?? 0, 7);
}

/** The tables add up to the reports, as a whole and by each column that `usage` groups by; ids are unique, and join. */
export async function expectAgreement(query) {
  const tables = await tablesOf(query);
  const { calls, turns, tools, sessions } = tables;
  const named = ['machine', 'app', 'agent', 'kind', 'channel', 'cron', 'project', 'branch', 'provider', 'model'];
  const usage = await usageReport({
    cacheDir: false,
    ...query,
    by: ['session', 'conversation', 'day', ...named],
    timezone: 'UTC',
  });
  for (const table of ['calls', 'turns', 'sessions']) expectSums(tables[table], usage.totals, table);
  for (const group of usage.rows) {
    const isInGroup = (call) =>
      named.every((name) => call[name] === group[name]) &&
      `${call.sessionId}@${call.conversation}` === group.conversation &&
      (call.timestamp?.slice(0, 10) ?? null) === group.day;
    expectSums(calls.filter(isInGroup), group, group.conversation);
  }

  for (const [table, column] of Object.entries(ID_COLUMNS)) {
    const ids = new Set(tables[table].map((row) => row[column]));
    expect(ids.size, `distinct ${column}`).toBe(tables[table].length);
    const named = [...calls, ...turns, ...tools].flatMap((row) => row[column] ?? []);
    expect(
      named.filter((id) => !ids.has(id)),
      `${column} with no row`,
    ).toEqual([]);
  }
  for (const turn of turns)
    expectSums(
      calls.filter(({ turnId }) => turnId === turn.turnId),
      turn,
      'a turn',
    );
  expect(sum(sessions, 'toolCalls')).toBe(tools.length);
  expect(sum(turns, 'toolCalls')).toBe(tools.filter(({ turnId }) => turnId !== null).length);

  // `tools` takes a kind of turn, or a conversation, for the sessions and the time that hold it.
  if (query.kind !== 'heartbeat' && !query.session?.includes('@')) {
    const { totals } = await toolReport({ cacheDir: false, ...query });
    expect(totals).toMatchObject({
      calls: tools.length,
      failed: sum(sessions, 'toolErrors'),
      unanswered: tools.filter(({ outcome }) => outcome === 'unanswered').length,
      outputBytes: sum(tools, 'outputBytes'),
    });
  }
  return tables;
}
