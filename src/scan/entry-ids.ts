import type { Outline } from '../../transforms/formats/format.js';
import { asText } from '../../transforms/json-fields.js';
import type { ReaderHooks } from '../../transforms/reader.js';
import { Engine } from './engine.js';
import { scanningByOutline } from './line-scanner.js';

const TYPE = 0;
const ID = 1;

const engines = new Map<Outline, Engine>();

/** A short cut for a reader that takes the ids of entries without parsing them. Headers, and lines with no id, are decoded. */
export function takingIds(onId: (id: string) => void): ReaderHooks['shortCut'] {
  return (framer, decoder) =>
    scanningByOutline(framer, decoder, (outline) => {
      const engine = engines.get(outline) ?? idEngine(outline);
      function take(row: number): number {
        const id = outline.ids.isPlainEntry(engine.value(row, TYPE)) ? asText(engine.value(row, ID)) : undefined;
        if (id !== undefined) onId(id);
        return Number(id !== undefined);
      }
      return [engine, { take }];
    });
}

function idEngine(outline: Outline): Engine {
  const engine = new Engine();
  engine.watchKey(undefined, outline.ids.type, 'TAKE', TYPE);
  engine.watchKey(undefined, outline.ids.id, 'TAKE', ID);
  engines.set(outline, engine);
  return engine;
}
