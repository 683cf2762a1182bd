import { setFlagsFromString } from 'node:v8';

/**
 * For a command that has begun to scan; a library must leave its host's flags alone. Under any flag Node cannot use the
 * compiled code that it ships with, so this waits until the workers have started.
 */
export function tuneForScan(): void {
  // V8 lets a heap grow to four times what is alive before it collects again.
  setFlagsFromString('--heap-growing-percent=40');
  // Node 20 hands a function to its optimiser after a few hundred calls, too soon to pay for what runs once a file.
  // Later releases have a cheaper tier in between, and no such flag.
  if (process.versions.v8.startsWith('11.')) setFlagsFromString('--interrupt-budget=130000');
}
