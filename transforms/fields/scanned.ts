// Declared fields, read from the scanner's slots. As in parsed.ts, the function for each shape is generated.
import { compileFunction } from 'node:vm';
import { asNumber } from '../json-fields.js';
import { readTime } from '../rules/time.js';
import { scanner } from './scanner.js';
import { fieldsOf, itemsOf, takesAnyValue, type Field, type Shape } from './shape.js';
import { Span, valueOf, type Text } from './span.js';

/** `values` builds every field. `spans` leaves texts and JSON as spans, and `counts` also leaves out what is only shown. */
export type ScanMode = 'values' | 'spans' | 'counts';

export interface ScannedShape {
  /** What the scanner knows it by. */
  id: number;
  /** Makes the object from the row that a scan has just filled. */
  project: (row: number) => unknown;
}

// As in assembly/index.ts.
const [NULL, FALSE, TRUE, NUMBER, EMPTY_STRING, STRING, ARRAY, OBJECT] = [1, 2, 3, 4, 5, 6, 7, 8];
const ACTIONS = { value: 0, word: 1, id: 2, reference: 2, time: 3, object: 4, list: 5 };
const MAX_FIELDS = 254;
const DICTIONARY_WORDS = 2048;

const known = { values: new WeakMap(), spans: new WeakMap(), counts: new WeakMap() } as Record<
  ScanMode,
  WeakMap<Shape, ScannedShape>
>;
let shapes = 0;
let readers: ReturnType<typeof createReaders> | undefined;

/** Tells the scanner of the shape's keys, the first time. */
export function scannedShape(shape: Shape, mode: ScanMode): ScannedShape {
  let scanned = known[mode].get(shape);
  if (!scanned) known[mode].set(shape, (scanned = compile(shape, mode)));
  return scanned;
}

function compile(shape: Shape, mode: ScanMode): ScannedShape {
  const { wasm, bytes, scratch } = scanner();
  const fields = fieldsOf(shape, mode === 'counts');
  const id = (++shapes << 8) | (fields.length + 1);
  const inner: ScannedShape['project'][] = [];

  function declare(key: string, slot: number, action: number, child?: ScannedShape): void {
    const length = bytes.write(key, scratch);
    if (slot > MAX_FIELDS || !wasm.declareKey(id, scratch, length, slot, action, child?.id ?? 0))
      throw new RangeError(`The field "${key}" cannot be declared: its key is too long, or there are too many.`);
  }

  function codeOf(key: string, field: Field, slot: number): string {
    const built = (code: string): string => (mode === 'values' ? `valueOf(${code})` : code);
    if (field === 'self') return built('json(row)');
    const at = `row + ${slot}`;
    if (typeof field === 'string') {
      declare(key, slot, field in ACTIONS ? ACTIONS[field as keyof typeof ACTIONS] : ACTIONS.value);
      return `kinds[${at}] === 0 ? undefined : ${built(`${field}(${at})`)}`;
    }
    const items = itemsOf(field);
    const child = scannedShape(items ?? (field as Shape), mode);
    const project = `inner${inner.push(child.project)}`;
    declare(key, slot, items ? ACTIONS.list : ACTIONS.object, child);
    const isOther = items || takesAnyValue(field as Shape) ? '' : ` || kinds[links[${at}]] !== ${OBJECT}`;
    return `kinds[${at}] === 0${isOther} ? undefined : ${items ? `list(${at}, ${project})` : `${project}(links[${at}])`}`;
  }

  const code = fields.map(([key, field], at) => `${JSON.stringify(key)}: ${codeOf(key, field, at + 1)}`);
  const scope = {
    ...(readers ??= createReaders()),
    ...Object.fromEntries(inner.map((one, at) => [`inner${at + 1}`, one])),
  };
  // Constants, unlike parameters, are folded into the optimised code.
  const source = `const { ${Object.keys(scope).join()} } = scope; return (row) => ({ ${code.join()} })`;
  return { id, project: compileFunction(source, ['scope'])(scope) as ScannedShape['project'] };
}

/** What the generated code calls: for each kind of field, its value in a slot that is not absent. */
function createReaders() {
  const { wasm, bytes } = scanner();
  const count = wasm.SLOT_COUNT.value;
  const kinds = new Uint8Array(bytes.buffer, wasm.KINDS.value, count);
  const isNonCanonical = new Uint8Array(bytes.buffer, wasm.IS_NON_CANONICAL.value, count);
  const starts = new Int32Array(bytes.buffer, wasm.STARTS.value, count);
  const ends = new Int32Array(bytes.buffer, wasm.ENDS.value, count);
  const links = new Int32Array(bytes.buffer, wasm.LINKS.value, count);
  const numbers = new Float64Array(bytes.buffer, wasm.NUMBERS.value, count);
  const serials = new Float64Array(DICTIONARY_WORDS);
  const words = Array.from({ length: DICTIONARY_WORDS }, () => '');

  const parse = (slot: number): unknown => JSON.parse(bytes.toString('utf8', starts[slot], ends[slot]));

  function learnWord(slot: number): string {
    // As a key it is interned, so comparing it with a literal takes one step.
    const word = Object.keys({ [parse(slot) as string]: 0 })[0]!;
    if (links[slot]! < 0) return word;
    serials[links[slot]!] = numbers[slot]!;
    return (words[links[slot]!] = word);
  }

  function id(slot: number): Text | undefined {
    if (kinds[slot] === STRING) return new Span(starts[slot]!, ends[slot]!, isNonCanonical[slot] === 0, numbers[slot]);
    return kinds[slot] === EMPTY_STRING ? '' : undefined;
  }

  return {
    kinds,
    links,
    valueOf,
    word(slot: number): string | undefined {
      if (kinds[slot] !== STRING) return undefined;
      const word = links[slot]!;
      return word >= 0 && serials[word] === numbers[slot] ? words[word] : learnWord(slot);
    },
    text(slot: number): Text | undefined {
      if (kinds[slot] === STRING) return new Span(starts[slot]!, ends[slot]!, isNonCanonical[slot] === 0);
      return kinds[slot] === EMPTY_STRING ? '' : undefined;
    },
    id,
    reference: (slot: number) => (kinds[slot] === NULL ? null : id(slot)),
    // The scanner gives NaN for what it cannot read exactly.
    time: (slot: number) => numbers[slot] || readTime(parse(slot)),
    number: (slot: number) => (kinds[slot] === NUMBER && numbers[slot]! >= 0 ? numbers[slot] : asNumber(parse(slot))),
    flag: (slot: number) => (kinds[slot] === TRUE ? true : kinds[slot] === FALSE ? false : undefined),
    json(slot: number): unknown {
      const kind = kinds[slot]!;
      if (kind >= STRING) return new Span(starts[slot]!, ends[slot]!, isNonCanonical[slot] === 0);
      if (kind === NUMBER) return numbers[slot]! >= 0 ? numbers[slot] : parse(slot);
      return kind === EMPTY_STRING ? '' : kind === NULL ? null : kind === TRUE;
    },
    list(slot: number, project: ScannedShape['project']): unknown[] | undefined {
      let row = links[slot]!;
      if (kinds[slot] !== ARRAY && kinds[row] === NULL) return undefined;
      if (row === 0 || (kinds[slot] !== ARRAY && kinds[row] === EMPTY_STRING)) return [];
      const items = [project(row)];
      while ((row = links[row]!) !== 0) items.push(project(row));
      return items;
    },
  };
}
