import { DatabasePool } from './database-pool.js';
import { EventTable } from './event-table.js';

/** Tells which sessions of a database have gained rows, at a cost that does not grow with the database. */
export class Appends {
  readonly #ends = new Map<string, string>();

  /** Since the last call for this path. Undefined where only a listing can tell, as on the first. */
  async sessionsOf(path: string, databases: DatabasePool): Promise<string[] | undefined> {
    try {
      const { end, sessionIds } = new EventTable(await databases.open(path)).appendedSince(this.#ends.get(path));
      this.#ends.set(path, end);
      return sessionIds;
    } catch {
      // The listing names what is wrong with it.
      return undefined;
    }
  }
}
