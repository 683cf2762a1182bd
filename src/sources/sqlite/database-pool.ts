import { Database, type Databases } from './database.js';

/** Keeps databases open for the length of one piece of work, since opening one parses its whole schema. */
export class DatabasePool implements Databases {
  readonly #open = new Map<string, Database>();

  async open(path: string): Promise<Database> {
    let database = this.#open.get(path);
    if (!database) this.#open.set(path, (database = await Database.open(path)));
    return database;
  }

  close(): void {
    for (const database of this.#open.values()) database.close();
    this.#open.clear();
  }
}
