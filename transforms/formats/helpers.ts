// What a format is given to decode with. A plugin cannot import these: the CLI has its own copy of the package.
import type { Usage } from '../events.js';
import { project } from '../fields/project.js';
import { needleOf, type Needle } from '../fields/scanner.js';
import type { LazyFields, Shape } from '../fields/shape.js';
import {
  between,
  embedded,
  endOf,
  isSameText,
  isText,
  keyOf,
  mayHold,
  startOf,
  startsWith,
  stringOf,
  valueOf,
  type Text,
} from '../fields/span.js';
import { splitPrompt } from '../rules/wrappers.js';
import { readUsage } from './stored-usage.js';

/** Each takes a lazy value or a plain one, and builds no more of it than it must. */
export interface FormatHelpers {
  /** The string. */
  stringOf: { (text: Text): string; (text: Text | undefined): string | undefined };
  /** The value, as `JSON.parse` gives it. */
  parse: (value: unknown) => unknown;
  isText: (value: unknown) => value is Text;
  isSameText: (a: Text | null | undefined, b: Text | null | undefined) => boolean;
  /** A number that stands for the text, in every release. A state can keep it in place of an id. */
  hashOf: (text: Text) => number;
  startsWith: (text: Text, prefix: string) => boolean;
  includes: (text: Text, part: string) => boolean;
  /** The last characters. */
  endOf: (text: Text, length: number) => string;
  /** The text between a prefix and a suffix that it has, still lazy. */
  between: (text: Text, prefix: string, suffix: string) => Text;
  /** A text that may hold the JSON of an object, such as a tool's arguments, as that object. */
  embedded: (text: Text) => unknown;
  /** The declared fields of a `json` value. All are absent where it is no object. Declare the shape only once. */
  project: <const Declared extends Shape>(shape: Declared, value: unknown) => LazyFields<Declared>;
  /** Token counts and a `cost` as a `usage`, with their total. A count that is none is 0, and a cost of 0 is no price. */
  readUsage: (stored: unknown) => Usage | undefined;
  /** Parts a prompt's `words` from the tagged `context` that a program put around them. */
  splitPrompt: typeof splitPrompt;
}

/** JSON stores these characters as they are, so the bytes can be searched for them. */
const STORED_AS_IT_IS = /^[ !#-[\]-~]{1,256}$/;
const MAX_NEEDLES = 256;

const needles = new Map<string, Needle | undefined>();

function needleFor(text: string): Needle | undefined {
  if (!needles.has(text) && needles.size < MAX_NEEDLES)
    needles.set(text, STORED_AS_IT_IS.test(text) ? needleOf(text) : undefined);
  return needles.get(text);
}

export const FORMAT_HELPERS: FormatHelpers = {
  stringOf,
  parse: valueOf,
  isText,
  isSameText,
  hashOf: keyOf,
  startsWith: (text, prefix) =>
    needleFor(prefix) ? startsWith(text, prefix) : startOf(text, prefix.length) === prefix,
  includes(text, part) {
    const needle = needleFor(part);
    return (!needle || mayHold(text, needle)) && stringOf(text).includes(part);
  },
  endOf,
  between,
  embedded,
  project,
  readUsage,
  splitPrompt,
};
