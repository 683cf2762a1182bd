import { isActingTool } from '../../../transforms/formats/tool-actions.js';
import { hashText } from '../../../transforms/rules/hash.js';

export interface Name {
  index: number;
  hash: number;
  isActingTool: boolean;
}

/** The names that rows refer to by number. */
export class Names {
  readonly #names: string[];
  readonly #entries = new Map<string, Name>();

  /** Adds to the list in place. */
  constructor(names: string[]) {
    this.#names = names;
    for (const name of names.splice(0)) this.entryOf(name);
  }

  entryOf(name: string): Name {
    let entry = this.#entries.get(name);
    if (!entry)
      this.#entries.set(
        name,
        (entry = { index: this.#names.push(name) - 1, hash: hashText(name), isActingTool: isActingTool(name) }),
      );
    return entry;
  }
}
