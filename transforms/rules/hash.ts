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
