// Flags for V8, for commands only: a library must leave its host's alone. Set them late: whatever loads
// afterwards, such as the scanner and its workers, cannot use stored bytecode, ours or Node's.
import { setFlagsFromString } from 'node:v8';

/** Little survives a collection in a stream, so waking helper threads for one costs more than they save. */
export function tuneForStream(): void {
  setFlagsFromString('--no-parallel-scavenge');
}

/** For a command that visits a few thousand sessions and exits, before work done ahead of need is repaid. */
export function tuneForShortRun(): void {
  setFlagsFromString('--no-incremental-marking');
  // Node 20 hands a function to its optimiser after about a thousand calls, and waiting longer saves a sixth of the
  // time. Later releases have a cheaper tier in between, and no such flag.
  if (process.versions.v8.startsWith('11.')) setFlagsFromString('--interrupt-budget=1000000');
}
