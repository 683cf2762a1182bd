// V8's flags for a command that soon exits. A library must leave its host's flags alone.
import { setFlagsFromString } from 'node:v8';
import { MIB } from '../../transforms/limits.js';

/** Node 20 has no tier between its plain compiler and its slow optimiser. Later releases do, and lack these flags. */
const HAS_NO_MIDDLE_TIER = process.versions.v8.startsWith('11.');
const LONG_SCAN_BYTES = 16 * MIB;

/** For a command that visits a few thousand sessions. */
export function tuneForShortRun(): void {
  // V8 lets a heap grow to four times what is alive before it collects again.
  setFlagsFromString('--heap-growing-percent=40');
  // It hands a function to its optimiser after about a thousand calls, too soon to pay.
  if (HAS_NO_MIDDLE_TIER) setFlagsFromString('--interrupt-budget=250000');
}

/** Every thread optimises the decoder and the reducer anew. With less inlined, that takes half the time. */
export function tuneForScan(bytes: number): void {
  if (bytes < LONG_SCAN_BYTES || !HAS_NO_MIDDLE_TIER) return;
  setFlagsFromString('--interrupt-budget=100000');
  setFlagsFromString('--max-inlined-bytecode-size=60');
}
