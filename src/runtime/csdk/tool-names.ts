import { toMcpName } from '../../../transforms/formats/claude-sdk/content.js';

export const SERVER_NAME = 'openclaw';

export const PREFIX = `mcp__${SERVER_NAME}__`;

/** The API allows 128 characters. This leaves room for the prefix, and for a number. */
const MAX_LENGTH = 100;

/** A table, since the SDK's spelling of a name cannot be undone: `a.b` and `a b` both become `a_b`. */
export class ToolNames {
  readonly #listed = new Map<string, string>();
  readonly #real = new Map<string, string>();

  constructor(names: string[]) {
    // A name that needs no change keeps its spelling, whichever comes first.
    const needsChange = (name: string) => Number(toMcpName(name) !== name);
    for (const name of names.toSorted((a, b) => needsChange(a) - needsChange(b))) {
      const stem = toMcpName(name).slice(0, MAX_LENGTH);
      let listed = stem;
      for (let count = 2; this.#real.has(PREFIX + listed); count++) listed = `${stem}_${count}`;
      this.#listed.set(name, listed);
      this.#real.set(PREFIX + listed, name);
    }
  }

  /** The name that the MCP server lists. */
  listed(name: string): string {
    return this.#listed.get(name) ?? toMcpName(name).slice(0, MAX_LENGTH);
  }

  forModel(name: string): string {
    return this.#listed.has(name) ? PREFIX + this.listed(name) : this.listed(name);
  }

  /** The tools of another server keep their prefix, so that none can pass for one of the host's. */
  real(sdkName: string): string {
    return this.#real.get(sdkName) ?? (sdkName.startsWith(PREFIX) ? sdkName.slice(PREFIX.length) : sdkName);
  }

  /** A host's prompts and history name its tools bare, so the model sometimes calls them so. */
  aliases(): Record<string, string> {
    return Object.fromEntries([...this.#listed.keys()].map((name) => [name, this.forModel(name)]));
  }
}
