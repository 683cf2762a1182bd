// V8's flags for a command that soon exits. A library must leave its host's flags alone.
import { setFlagsFromString } from 'node:v8';
import type { OnProgress } from '../scan/scan-all.js';
import { MIB } from '../../transforms/limits.js';

/** Node 20 has no tier between its plain compiler and its slow optimiser. Later releases do, and lack these flags. */
const HAS_NO_MIDDLE_TIER = process.versions.v8.startsWith('11.');

/** How much bytecode a function runs before V8 looks at optimising it. The default is too soon to pay. */
const BUDGETS = { default: 67_584, scan: 130_000, query: 500_000 };

const LONG_SCAN_BYTES = 16 * MIB;

function setBudget(bytes: number): void {
  if (HAS_NO_MIDDLE_TIER) setFlagsFromString(`--interrupt-budget=${bytes}`);
}

/** For a command that reads every line of its input. */
export function tuneForScan(): void {
  setBudget(BUDGETS.scan);
  // Otherwise each small function is compiled again inside every caller.
  if (HAS_NO_MIDDLE_TIER) setFlagsFromString('--max-inlined-bytecode-size-cumulative=200');
  // V8 lets a heap grow to four times what is alive before it collects again.
  setFlagsFromString('--heap-growing-percent=40');
}

/** For a command that is about to start some. Under any flag, they cannot use the compiled code that Node ships with. */
export function tuneForThreads(): void {
  setBudget(BUDGETS.default);
}

/** For a command that visits a few thousand sessions. Returns what follows its scan, if it has to make one. */
export function tuneForQuery(): OnProgress {
  let isStarting = false;
  setBudget(BUDGETS.query);
  return (done, total) => {
    if (isStarting) tuneForScan();
    isStarting = done === 0 && total >= LONG_SCAN_BYTES;
    if (isStarting) tuneForThreads();
  };
}
