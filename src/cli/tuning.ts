import { setFlagsFromString } from 'node:v8';

/** For a command that visits a few thousand sessions and exits; a library must leave its host's flags alone. */
export function tuneForShortRun(): void {
  // V8 lets a heap grow to four times what is alive before it collects again.
  setFlagsFromString('--heap-growing-percent=40');
  // Node 20 hands a function to its optimiser after about a thousand calls, too soon to pay. Later releases have a
  // cheaper tier in between, and no such flag.
  if (process.versions.v8.startsWith('11.')) setFlagsFromString('--interrupt-budget=250000');
}
