import { onTestFinished, vi } from 'vitest';

export const eventually = (condition) => vi.waitUntil(condition, { timeout: 20_000, interval: 5 });

/** Each entry's id, and each diagnostic's code. */
export const namesOf = (events) => events.map(({ id, code }) => code ?? id);

export async function drain(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}

/** Collects in the background what `start(signal)` yields, until `stop` or the end of the test. */
export function collecting(start) {
  const controller = new AbortController();
  const source = start(controller.signal);
  const items = [];
  const ended = (async () => {
    for await (const item of source) items.push(item);
  })();
  const stop = () => (controller.abort(), ended);
  onTestFinished(stop);
  return { source, items, stop };
}
