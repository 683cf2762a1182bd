// Whether a record that is not understood may be spend. Its shape is unknown, so only the names of its keys can tell.
import { asNumber, isObject, tryParse } from '../json-fields.js';

/** Each is matched against the letters of a key's last dotted part, in lower case. */
const SPENT =
  'in|input|out|output|prompt|completion|candidates|response|reasoning|thinking|thoughts?|cached?|uncached|read|write|' +
  'creation|content|hit|miss|total|used|billed|num|n';
const COUNT = new RegExp(
  `^(?:(?:${SPENT})*token(?:s|s?count|usage)(?:${SPENT})*|(?:prompt)?evalcount|promptn|predictedn)$`,
);
const HOLDER = /(?:^(?:model|total|last|turn)?usage|tokens|tokenusage|tokencounts?)(?:metadata|details)?$/;
/** Inside a holder, as in `usage: {input: 5}`, a key need not say what it counts. */
const BARE_COUNT = new RegExp(`^(?:${SPENT})+$`);

/** A count above zero, at any depth, also in a string of JSON. A limit or a size, such as `max_tokens`, is none. */
export function carriesTokens(record: unknown): boolean {
  const pending: [value: unknown, isInHolder: boolean][] = [[record, false]];
  for (const [stored, isInHolder] of pending) {
    const value = typeof stored === 'string' && /^\s*[{[]/.test(stored) ? tryParse(stored) : stored;
    if (Array.isArray(value)) for (const item of value) pending.push([item, isInHolder]);
    if (!isObject(value)) continue;
    for (const [key, inner] of Object.entries(value)) {
      const name = key
        .slice(key.lastIndexOf('.') + 1)
        .toLowerCase()
        .replaceAll(/[^a-z]/g, '');
      const isCount = COUNT.test(name) || (isInHolder && BARE_COUNT.test(name));
      if (isCount && (asNumber(inner) ?? 0) > 0) return true;
      pending.push([inner, isInHolder || HOLDER.test(name)]);
    }
  }
  return false;
}
