// V8's flags for the commands. A library must leave its host's flags alone.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { MIB } from '../../transforms/limits.js';
import type { OnProgress } from '../scan/scan-all.js';

/** Node 20 has no tier between its plain compiler and its slow optimiser. Later releases have one. */
const HAS_NO_MIDDLE_TIER = process.versions.v8.startsWith('11.');

/** How much bytecode a function runs before V8 looks at optimising it. The default is too soon to pay. */
const BUDGETS = { default: 67_584, scan: 130_000, query: 500_000 };
const LONG_SCAN_BYTES = 16 * MIB;

function setBudget(bytes: number): void {
  if (HAS_NO_MIDDLE_TIER) setFlagsFromString(`--interrupt-budget=${bytes}`);
}

/** Otherwise each small function is compiled at once, and again inside every caller. */
function inlineLess(): void {
  if (HAS_NO_MIDDLE_TIER)
    setFlagsFromString('--max-bytecode-size-for-early-opt=0 --max-inlined-bytecode-size-cumulative=100');
}

/** With a task, V8 also collects between turns of the event loop, and a short command waits for that as it exits. */
function collectInTasks(isOn: boolean): void {
  if (HAS_NO_MIDDLE_TIER) setFlagsFromString(`--${isOn ? '' : 'no-'}incremental-marking-task`);
}

/** For a command that reads every line of its input. */
export function tuneForScan(): void {
  setBudget(BUDGETS.scan);
  inlineLess();
  // V8 lets a heap grow to four times what is alive before it collects again.
  setFlagsFromString('--heap-growing-percent=40');
}

/** For a command that is about to start threads. Under any flag, they cannot use the compiled code that Node ships with. */
export function tuneForThreads(): void {
  setBudget(BUDGETS.default);
  collectInTasks(true);
}

/** For a command that visits a few thousand sessions. Returns what follows its scan, if it has to make one. */
export function tuneForQuery(): OnProgress {
  let isStarting = false;
  setBudget(BUDGETS.query);
  collectInTasks(false);
  return (done, total) => {
    if (isStarting) tuneForScan();
    // Later releases let the young generation grow larger, which adds up to 50 MB to a scan and saves no time.
    if (isStarting && !HAS_NO_MIDDLE_TIER) setFlagsFromString('--semi-space-growth-factor=1');
    isStarting = done === 0 && total >= LONG_SCAN_BYTES;
    if (isStarting) tuneForThreads();
  };
}

/** For a command that does a little work at each change. */
export function tuneForWatch(): void {
  setBudget(BUDGETS.query);
  inlineLess();
}

/** Takes about a fifth off the memory of browsing a long session, and would slow the first list by a third. */
export function tuneForSmallHeap(): void {
  setFlagsFromString('--heap-growing-percent=25 --semi-space-growth-factor=1');
}

/** Returns a function that collects the young generation's garbage at once. */
export function exposeMinorGc(): () => void {
  setFlagsFromString('--expose-gc');
  const gc = runInNewContext('gc') as (options: { type: 'minor' }) => void;
  return () => gc({ type: 'minor' });
}
