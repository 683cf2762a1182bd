// What a request's stored counts mean, which depends on the release that wrote them.
import type { Tokens } from './fields.js';

export interface Writer {
  /** Of the release that began the session. */
  version: string | undefined;
  /** For a message that a fork copied, which an older release may have written: its time. */
  copiedTime: number | undefined;
  provider: string | undefined;
}

interface Release {
  version: string;
  time: number;
}

/** The last known to leave the cache's reads in `input`, for the APIs that report them so. */
const CACHE_IN_INPUT: Release = { version: '1.0.61', time: Date.UTC(2025, 10, 13) };
const CACHE_APART = /anthropic|bedrock/;
/** The last to leave reasoning in `output`. Later ones store a total, so a copy that has none is older. */
const REASONING_IN_OUTPUT: Release = { version: '1.3.15', time: Infinity };
const REASONING_APART = /^(?:google|xai)/;

const byNumbers = (a: string, b: string): number => {
  const [left, right] = [a, b].map((version) => version.split('.', 3).map((part) => Number.parseInt(part, 10)));
  return left!.map((number, at) => number - right![at]!).find(Boolean) ?? 0;
};

/** With an `input` that has no cached tokens, and an `output` that has the reasoning. */
export function countsOf(
  { total, input = 0, output = 0, reasoning = 0, cache }: Tokens,
  cost: number | undefined,
  writer: Writer,
) {
  const [cacheRead, cacheWrite] = [cache?.read ?? 0, cache?.write ?? 0];
  const { provider = '' } = writer;
  const mayHoldCache = total === undefined && cacheWrite === 0 && cacheRead > 0 && cacheRead <= input;
  const holdsCache = mayHoldCache && !CACHE_APART.test(provider) && isAsOldAs(CACHE_IN_INPUT, writer);
  const holdsReasoning =
    reasoning > 0 &&
    reasoning <= output &&
    (total
      ? total < input + output + reasoning + cacheRead + cacheWrite
      : !REASONING_APART.test(provider) && isAsOldAs(REASONING_IN_OUTPUT, writer));
  return {
    input: holdsCache ? input - cacheRead : input,
    output: holdsReasoning ? output : output + reasoning,
    cacheRead,
    cacheWrite,
    cost,
  };
}

/** Builds of other channels call themselves 0.0.0 or `local`, which says nothing of their age. */
function isAsOldAs(release: Release, { version = '', copiedTime = Infinity }: Writer): boolean {
  return copiedTime < release.time || (/^(?!0\.0\.0)\d/.test(version) && byNumbers(version, release.version) <= 0);
}
