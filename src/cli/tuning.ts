import { setFlagsFromString } from 'node:v8';

/**
 * For a command that visits a few thousand sessions and exits; a library must leave its host's flags alone. Node 20
 * hands a function to its optimiser after about a thousand calls. Waiting longer saves a sixth of the time of `usage`,
 * first or repeated. Later releases have a cheaper tier in between, and no such flag.
 */
export function tuneForShortRun(): void {
  if (process.versions.v8.startsWith('11.')) setFlagsFromString('--interrupt-budget=250000');
}
