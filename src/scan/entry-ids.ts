import type { Framer } from '../../transforms/input/framer.js';
import type { LineSink } from '../../transforms/input/line-cutter.js';
import { asText } from '../../transforms/json-fields.js';
import { Engine } from './engine.js';
import { LineScanner } from './line-scanner.js';

const TYPE = 0;
const ID = 1;

let shared: Engine | undefined;

/** Takes the ids of entries without parsing them. Headers, and lines with no id, go to the framer. */
export function skimIds(framer: Framer, onId: (id: string) => void): LineSink {
  const engine = (shared ??= idEngine());
  function take(row: number): number {
    const id = engine.value(row, TYPE) === 'session' ? undefined : asText(engine.value(row, ID));
    if (id !== undefined) onId(id);
    return Number(id !== undefined);
  }
  return new LineScanner(engine, { take }, framer);
}

function idEngine(): Engine {
  const engine = new Engine();
  engine.watchKey(undefined, 'type', 'TAKE', TYPE);
  engine.watchKey(undefined, 'id', 'TAKE', ID);
  return engine;
}
