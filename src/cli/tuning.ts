// V8's flags for a command that soon exits. A library must leave its host's flags alone.
import { setFlagsFromString } from 'node:v8';
import { MIB } from '../../transforms/limits.js';
import type { OnProgress } from '../scan/scan-all.js';

/** Node 20 has no tier between its plain compiler and its slow optimiser. Later releases do, and lack these flags. */
const HAS_NO_MIDDLE_TIER = process.versions.v8.startsWith('11.');
const LONG_SCAN_BYTES = 16 * MIB;
/** V8 lets a heap grow to four times what is alive before it collects again. */
const SMALL_HEAP = '--heap-growing-percent=40';

/** For a command that visits a few thousand sessions. */
export function tuneForShortRun(): void {
  setFlagsFromString(SMALL_HEAP);
  // It hands a function to its optimiser after about a thousand calls, too soon to pay.
  if (HAS_NO_MIDDLE_TIER) setFlagsFromString('--interrupt-budget=250000');
}

/**
 * Follows a scan's progress. Under any flag, Node cannot use the compiled code that it ships with, so the flags are
 * lifted while the workers start.
 */
export function scanTuner(): OnProgress {
  let isLifted = false;
  return (done, total) => {
    if (done === 0 && total >= LONG_SCAN_BYTES) {
      isLifted = true;
      setFlagsFromString('--heap-growing-percent=0');
      if (HAS_NO_MIDDLE_TIER) setFlagsFromString('--interrupt-budget=67584 ');
    } else if (done > 0 && isLifted) {
      isLifted = false;
      setFlagsFromString(SMALL_HEAP);
      if (HAS_NO_MIDDLE_TIER) setFlagsFromString('--interrupt-budget=100000');
    }
  };
}
