// An outline is a stored entry cut down to the fields that totals need. The scanner finds them; the same rules that
// read whole entries then say what they mean.
import { HEARTBEAT_HINT } from '../../transforms/formats/openclaw/prompt.js';
import type { JsonObject } from '../../transforms/json-fields.js';
import { OTHER_SPELLINGS } from '../../transforms/rules/usage.js';
import { Engine, type Needle } from './engine.js';

// Slots of a row.
const TYPE = 0;
export const TIME = 1;
const CUSTOM_TYPE = 2;
const MESSAGE = 3;
const ROLE = 4;
export const MESSAGE_TIME = 5;
const PROVIDER = 6;
const MODEL = 7;
const USAGE = 8;
export const INPUT = 9;
export const OUTPUT = 10;
export const CACHE_READ = 11;
export const CACHE_WRITE = 12;
const COST = 13;
export const TOTAL = 14;
const TOTAL_ORIGIN = 15;

const NUMBER_SLOTS = [TIME, MESSAGE_TIME, INPUT, OUTPUT, CACHE_READ, CACHE_WRITE, TOTAL];
const FIXED_SLOTS = [TYPE, CUSTOM_TYPE, MESSAGE, ROLE, PROVIDER, MODEL, USAGE, COST, TOTAL_ORIGIN];

export class OutlineReader {
  readonly engine = new Engine();
  readonly #heartbeat: Needle;

  constructor() {
    const { engine } = this;
    engine.watchKey(undefined, 'type', 'TAKE', TYPE);
    engine.watchKey(undefined, 'timestamp', 'TAKE_TIME', TIME);
    engine.watchKey(undefined, 'customType', 'TAKE', CUSTOM_TYPE);
    engine.watchKey(undefined, 'message', 'ENTER', MESSAGE);
    engine.watchKey(MESSAGE, 'role', 'TAKE', ROLE);
    engine.watchKey(MESSAGE, 'timestamp', 'TAKE_TIME', MESSAGE_TIME);
    engine.watchKey(MESSAGE, 'provider', 'TAKE', PROVIDER);
    engine.watchKey(MESSAGE, 'model', 'TAKE', MODEL);
    engine.watchKey(MESSAGE, 'usage', 'ENTER', USAGE);
    engine.watchKey(USAGE, 'input', 'TAKE', INPUT);
    engine.watchKey(USAGE, 'output', 'TAKE', OUTPUT);
    engine.watchKey(USAGE, 'cacheRead', 'TAKE', CACHE_READ);
    engine.watchKey(USAGE, 'cacheWrite', 'TAKE', CACHE_WRITE);
    engine.watchKey(USAGE, 'cost', 'ENTER', COST);
    engine.watchKey(COST, 'total', 'TAKE', TOTAL);
    engine.watchKey(COST, 'totalOrigin', 'TAKE', TOTAL_ORIGIN);

    // Keys that the rules read but that are too rare to be worth a slot.
    for (const key of ['traceSchema', 'provider', 'model', 'usage']) engine.watchKey(undefined, key, 'DECLINE');
    engine.watchKey(MESSAGE, 'openclawDeliveryMirror', 'DECLINE');
    for (const key of OTHER_SPELLINGS) engine.watchKey(USAGE, key, 'DECLINE');

    this.#heartbeat = engine.needle(HEARTBEAT_HINT);
  }

  outline(row: number): JsonObject {
    const { engine } = this;
    return {
      type: engine.value(row, TYPE),
      timestamp: engine.value(row, TIME),
      customType: engine.value(row, CUSTOM_TYPE),
      message: engine.holdsObject(row, MESSAGE) ? this.#message(row) : undefined,
    };
  }

  /** Whether every row of this shape has the same outline, but for its times, counts and cost. */
  variesOnlyInNumbers(row: number): boolean {
    const { engine } = this;
    return (
      FIXED_SLOTS.every((slot) => engine.isFixedByShape(row, slot)) &&
      NUMBER_SLOTS.every((slot) => engine.holdsNumber(row, slot) || engine.value(row, slot) === undefined)
    );
  }

  mayBeHeartbeat(start: number, end: number): boolean {
    return this.engine.find(this.#heartbeat, start, end) !== 0;
  }

  #message(row: number): JsonObject {
    const { engine } = this;
    return {
      role: engine.value(row, ROLE),
      timestamp: engine.value(row, MESSAGE_TIME),
      provider: engine.value(row, PROVIDER),
      model: engine.value(row, MODEL),
      usage: engine.holdsObject(row, USAGE) ? this.#usage(row) : undefined,
    };
  }

  #usage(row: number): JsonObject {
    const { engine } = this;
    return {
      input: engine.value(row, INPUT),
      output: engine.value(row, OUTPUT),
      cacheRead: engine.value(row, CACHE_READ),
      cacheWrite: engine.value(row, CACHE_WRITE),
      cost: engine.holdsObject(row, COST)
        ? { total: engine.value(row, TOTAL), totalOrigin: engine.value(row, TOTAL_ORIGIN) }
        : engine.value(row, COST),
    };
  }
}

let shared: OutlineReader | undefined;

/** One for each thread, made when first needed. */
export function outlineReader(): OutlineReader {
  return (shared ??= new OutlineReader());
}
