import { setFlagsFromString } from 'node:v8';

/**
 * Node 20 hands a function to its optimiser after about a thousand calls. In a command that visits a few thousand
 * sessions and exits, that compiling takes a core from the scan and is never repaid: waiting longer saves about a
 * sixth of the time. Later releases have a cheaper tier in between, and no such flag.
 */
export function tuneForShortRun(): void {
  if (process.versions.v8.startsWith('11.')) setFlagsFromString('--interrupt-budget=1000000');
}
