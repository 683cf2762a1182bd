/** A 53-bit hash that fits a JSON number. Checkpoints store it, so its values can never change. */
export function hashText(text: string): number {
  let low = 0x811c9dc5;
  let high = 0x27d4eb2f;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    low = Math.imul(low ^ code, 0x9e3779b1);
    low ^= low >>> 15;
    high = Math.imul(high ^ code, 0x85ebca77);
    high ^= high >>> 13;
  }
  high = Math.imul(high ^ low, 0xc2b2ae3d);
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

/** One hash of up to 52 bits from two of up to 53. Their order counts. */
export function mixHashes(a: number, b: number): number {
  const first = Math.imul((a | 0) ^ Math.imul(b | 0, 0x9e3779b1), 0x85ebca77);
  const high = Math.imul(((a / 2 ** 32) | 0) ^ Math.imul((b / 2 ** 32) | 0, 0x27d4eb2f) ^ (first >>> 13), 0xc2b2ae3d);
  const low = Math.imul(first ^ (high >>> 15), 0x9e3779b1);
  return (high >>> 12) * 2 ** 32 + ((low ^ (low >>> 16)) >>> 0);
}
