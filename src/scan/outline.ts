// Has the engine find the values of a format's outline, and asks the format what each shape of row means.
import {
  CALL_NUMBERS,
  type CallNumber,
  type LineMeaning,
  type Outline,
  type Path,
} from '../../transforms/formats/format.js';
import type { JsonObject } from '../../transforms/json-fields.js';
import { Engine, SLOT_COUNT, type Action, type Needle } from './engine.js';

const NUMBERS = Object.keys(CALL_NUMBERS) as CallNumber[];

/** A row begins with the outline's numbers. */
export const SLOTS = Object.fromEntries(NUMBERS.map((name, slot) => [name, slot])) as Record<CallNumber, number>;

interface Field {
  slot: number;
  /** Of an object. */
  fields?: Map<string, Field> | undefined;
}

export class OutlineReader {
  readonly engine = new Engine();
  readonly #outline: Outline;
  readonly #heartbeat: Needle;
  readonly #root = new Map<string, Field>();
  readonly #meanings = new Map<number, LineMeaning | null>();
  #slots: number = NUMBERS.length;

  constructor(outline: Outline) {
    this.#outline = outline;
    for (const name of NUMBERS) this.#watch(outline.numbers[name], CALL_NUMBERS[name], SLOTS[name]);
    for (const path of outline.labels) this.#watch(path, 'TAKE', this.#slots++);
    for (const path of outline.rare) this.#watch(path, 'DECLINE');
    if (this.#slots > SLOT_COUNT) throw new RangeError('The outline has more fields than a row has slots.');
    this.#heartbeat = this.engine.needle(outline.heartbeatHint);
  }

  /** Null for a row that has to be decoded. */
  meaningOf(row: number): LineMeaning | null {
    const shape = this.engine.shapeOf(row);
    let meaning = this.#meanings.get(shape);
    if (meaning === undefined) {
      // A line that is not valid has no shape, nor has any once the dictionary is full.
      const isUniform = shape >= 0 && this.#variesOnlyInNumbers(row);
      meaning = (isUniform && this.#outline.meaningOf(this.#record(row, this.#root))) || null;
      this.#meanings.set(shape, meaning);
    }
    return meaning;
  }

  mayBeHeartbeat(start: number, end: number): boolean {
    return this.engine.find(this.#heartbeat, start, end) !== 0;
  }

  #watch(path: Path, action: Action, slot?: number): void {
    let parent: number | undefined;
    let fields = this.#root;
    for (const key of path.slice(0, -1)) {
      if (!fields.has(key)) {
        this.engine.watchKey(parent, key, 'ENTER', this.#slots);
        fields.set(key, { slot: this.#slots++, fields: new Map() });
      }
      [parent, fields] = [fields.get(key)!.slot, fields.get(key)!.fields!];
    }
    this.engine.watchKey(parent, path.at(-1)!, action, slot);
    if (slot !== undefined) fields.set(path.at(-1)!, { slot });
  }

  #variesOnlyInNumbers(row: number): boolean {
    const { engine } = this;
    for (let slot = 0; slot < this.#slots; slot++) {
      const isUniform =
        slot < NUMBERS.length
          ? engine.holdsNumber(row, slot) || engine.value(row, slot) === undefined
          : engine.isFixedByShape(row, slot);
      if (!isUniform) return false;
    }
    return true;
  }

  /** The row's labels in their places, with 0 for each number that it has. */
  #record(row: number, fields: Map<string, Field>): JsonObject {
    const { engine } = this;
    const record: JsonObject = {};
    for (const [key, { slot, fields: inner }] of fields) {
      if (inner && engine.holdsObject(row, slot)) record[key] = this.#record(row, inner);
      else record[key] = engine.holdsNumber(row, slot) ? 0 : engine.value(row, slot);
    }
    return record;
  }
}

const readers = new Map<Outline, OutlineReader>();

/** One for each outline and thread, made when first needed. */
export function outlineReader(outline: Outline): OutlineReader {
  if (!readers.has(outline)) readers.set(outline, new OutlineReader(outline));
  return readers.get(outline)!;
}
