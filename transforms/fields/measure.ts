// Hashes and sizes of long values, without building them. They are taken from a value's JSON, so a span and the value
// itself give the same. The index stores them, and no checkpoint does.
import { isObject } from '../json-fields.js';
import { mixHashes } from '../rules/hash.js';
import { scanner, SCRATCH_BYTES, shared } from './scanner.js';
import { Span, stringOf, valueOf, type Text } from './span.js';

/** Past this many bytes, only the length is hashed. It leaves room for a character that is cut. */
const LIMIT = SCRATCH_BYTES - 4;
const HASH_RANGE = 2 ** 48;

/** In bytes of UTF-8. */
export function sizeOf(text: Text): number {
  if (typeof text === 'object' && text.key) return text.end - text.start - 2;
  if (typeof text === 'object' && text.isRaw) return shared.wasm.textSize(text.start + 1, text.end - 1);
  return Buffer.byteLength(stringOf(text));
}

/** Of a text, after a `prefix` that it begins with. */
export function hashOfText(text: Text, prefix = ''): number {
  if (typeof text === 'string' || !text.isRaw)
    return hashOfJson(JSON.stringify(stringOf(text).slice(prefix.length)).slice(1));
  const start = text.start + (prefix === '' ? 1 : Buffer.byteLength(JSON.stringify(prefix)) - 1);
  return shared.wasm.hashBytes(start, text.end - start, LIMIT);
}

/** Of any value. An object's own keys may come in any order. */
export function hashOfValue(stored: unknown): number {
  if (stored instanceof Span && stored.isRaw) {
    const { wasm, scratch } = shared;
    const { start, end, isEmbedded } = stored;
    const hash =
      isEmbedded && end - start < LIMIT
        ? wasm.hashEmbedded(start, end, scratch, LIMIT)
        : wasm.hashMembers(start, end, LIMIT);
    if (hash >= 0) return hash;
  }
  const value = valueOf(stored);
  if (!isObject(value)) return hashOfJson(JSON.stringify(value) ?? '');
  let sum = 0;
  for (const key of Object.keys(value))
    sum = (sum + hashOfJson(`${JSON.stringify(key)}:${JSON.stringify(value[key])}`)) % HASH_RANGE;
  return sum;
}

/** Goes on from an earlier hash, over the whole blocks in no more than a piece of bytes. */
export function hashOfBlocks(hash: number, input: Buffer, blockBytes: number): number {
  const { wasm, bytes, scratch } = scanner();
  const start = input.buffer === bytes.buffer ? input.byteOffset : scratch;
  if (start === scratch) bytes.set(input, scratch);
  for (let at = start; at + blockBytes <= start + input.length; at += blockBytes) {
    hash = mixHashes(hash, wasm.hashBytes(at, blockBytes, blockBytes));
  }
  return hash;
}

function hashOfJson(json: string): number {
  const { wasm, bytes, scratch } = scanner();
  const written = bytes.write(json, scratch, SCRATCH_BYTES);
  return wasm.hashBytes(scratch, written < LIMIT ? written : Buffer.byteLength(json), LIMIT);
}
