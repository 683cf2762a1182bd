import type { JsonObject } from '../../../transforms/json-fields.js';
import { connect, type Connection } from './connection.js';

/** Opens each database once, and closes it when the work is done. */
export interface Databases {
  open(path: string): Promise<Database>;
}

/** A read-only database whose layout differs between releases, so tables and columns are probed, not assumed. */
export class Database {
  readonly #sql: Connection;
  readonly #columns = new Map<string, Set<unknown>>();

  /** @internal */
  static async open(path: string): Promise<Database> {
    return new Database(await connect(path));
  }

  private constructor(sql: Connection) {
    this.#sql = sql;
  }

  /** The rows of a query, with blobs as Buffers. Each call is a transaction of its own, so no writer is held up. */
  all(sql: string, ...parameters: (string | number)[]): JsonObject[] {
    return this.#sql.all(sql, ...parameters);
  }

  /** Runs several short queries in one transaction. */
  atOneMoment<Result>(read: () => Result): Result {
    return this.#sql.atOneMoment(read);
  }

  has(table: string, ...columns: string[]): boolean {
    let known = this.#columns.get(table);
    if (!known) {
      known = new Set(this.all('SELECT name FROM pragma_table_info(?)', table).map(({ name }) => name));
      this.#columns.set(table, known);
    }
    return known.size > 0 && columns.every((column) => known.has(column));
  }

  /** A select list, with NULL for each column that this release lacks. */
  pick(table: string, ...columns: string[]): string {
    return columns.map((column) => (this.has(table, column) ? column : `NULL AS ${column}`)).join();
  }

  /** No rows where the table or its first column is missing. Any other column that is missing is left out. */
  select(table: string, required: string, ...optional: string[]): JsonObject[] {
    if (!this.has(table, required)) return [];
    // As one row, since fetching a row costs the drivers far more than parsing it as JSON.
    const columns = [required, ...optional].filter((column) => this.has(table, column));
    const fields = columns.map(
      (column) => `'${column}', iif(typeof(${column}) = 'blob', CAST(${column} AS TEXT), ${column})`,
    );
    const [{ rows } = {}] = this.all(`SELECT json_group_array(json_object(${fields.join()})) AS rows FROM ${table}`);
    return JSON.parse(String(rows)) as JsonObject[];
  }

  /** @internal */
  close(): void {
    this.#sql.close();
  }
}
