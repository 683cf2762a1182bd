/** A seeded source of random choices. */
export function createRandom(seed) {
  let state = seed >>> 0;
  /** From 0 up to 1. */
  function next() {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    const again = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((again ^ (again >>> 15)) >>> 0) / 2 ** 32;
  }
  const below = (limit) => Math.floor(next() * limit);
  return {
    next,
    below,
    chance: (share) => next() < share,
    pick: (choices) => choices[below(choices.length)],
    hex: (digits) => Array.from({ length: digits }, () => below(16).toString(16)).join(''),
    /** Draws from `[share, value]` points, interpolating on a log scale. */
    fromQuantiles(points) {
      const share = next();
      const at = points.findIndex(([upTo]) => share < upTo);
      const [[low, least], [high, most]] = [points[at - 1], points[at]];
      return Math.round(least * (most / least) ** ((share - low) / (high - low)));
    },
  };
}
