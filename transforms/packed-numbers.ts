// Long lists of numbers in a checkpoint: base64 of little-endian 64-bit floats, which is half the size of a JSON
// array and far quicker to write.
import { endianness } from 'node:os';

export function packNumbers(numbers: Float64Array): string {
  const bytes = Buffer.from(numbers.buffer, numbers.byteOffset, numbers.byteLength);
  return (endianness() === 'LE' ? bytes : Buffer.from(bytes).swap64()).toString('base64');
}

export function unpackNumbers(packed: string): Float64Array {
  const bytes = Buffer.from(packed, 'base64');
  const numbers = new Float64Array(bytes.length >> 3);
  const view = Buffer.from(numbers.buffer);
  bytes.copy(view);
  if (endianness() !== 'LE') view.swap64();
  return numbers;
}
