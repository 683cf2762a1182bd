// Opens SQLite strictly read-only, with Node's own driver where there is one and libsql otherwise.
import { accessSync, constants, existsSync, statSync, type Stats } from 'node:fs';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { messageOf, type JsonObject } from '../../../transforms/json-fields.js';

export interface Connection {
  all(sql: string, ...parameters: (string | number)[]): JsonObject[];
  atOneMoment<Result>(read: () => Result): Result;
  close(): void;
}

interface Statement {
  all(...parameters: (string | number)[]): JsonObject[];
}

interface Driver {
  prepare(sql: string): Statement;
  exec(sql: string): void;
  close(): void;
}

type DriverClass = new (location: string, options?: { readOnly: true }) => Driver;

const BUSY_TIMEOUT_MS = 2000;

/**
 * libsql lets go of a database only when its statements are collected, so reopening one for every change would run
 * out of file handles. A connection is used again for as long as it lingers and its files are the same.
 */
const libsqlConnections = new Map<string, { identity: string; connection: WeakRef<Connection> }>();

export async function connect(path: string): Promise<Connection> {
  const stats = statSync(path);
  if (!stats.isFile()) throw new Error('it is not a regular file');
  accessSync(path, constants.R_OK);
  const isFolderReadOnly = !canWrite(dirname(path));
  // A reader of a database in WAL mode needs `-wal` and `-shm` files. Where they are missing, there is no writer.
  const hasLog = existsSync(`${path}-wal`);
  if (isFolderReadOnly && hasLog && !existsSync(`${path}-shm`)) return open(path, stats, PRIVATE_LOG_INDEX);
  try {
    return await open(path, stats, '');
  } catch (error) {
    // One with a rollback journal needs neither and opens above, with the locks that keep half a transaction unseen.
    if (!isFolderReadOnly || hasLog || isBusy(error) || existsSync(`${path}-journal`)) throw error;
    return open(path, stats, '&immutable=1');
  }
}

export function isBusy(error: unknown): boolean {
  return /database is locked/.test(messageOf(error));
}

async function open(path: string, stats: Stats, mode: string): Promise<Connection> {
  const uri = `${pathToFileURL(path).href}?mode=ro${mode}`;
  const NodeDriver = builtInDriver();
  if (NodeDriver) return connectionOf(new NodeDriver(mode === '' ? path : uri, { readOnly: true }), mode);

  const identity = [
    mode,
    stats.ino,
    stats.size,
    stats.mtimeMs,
    statSync(`${path}-shm`, { throwIfNoEntry: false })?.ino,
  ].join();
  const known = libsqlConnections.get(path);
  // libsql ignores its `readonly` option, so the URI has to say it.
  const connection = (known?.identity === identity ? known.connection.deref() : undefined) ?? {
    ...connectionOf(new (await libsqlDriver())(uri), mode),
    close() {},
  };
  libsqlConnections.set(path, { identity, connection: new WeakRef(connection) });
  return connection;
}

function connectionOf(driver: Driver, mode: string): Connection {
  const statements = new Map<string, Statement>();
  try {
    driver.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
    // In this mode SQLite keeps the log's index in memory, instead of in a `-shm` file.
    if (mode === PRIVATE_LOG_INDEX) driver.exec('PRAGMA locking_mode = EXCLUSIVE');
    // SQLite opens a file lazily, so only a read shows whether it can.
    driver.exec('PRAGMA schema_version');
  } catch (error) {
    driver.close();
    throw error;
  }
  return {
    all(sql, ...parameters) {
      if (!statements.has(sql)) statements.set(sql, driver.prepare(sql));
      return statements
        .get(sql)!
        .all(...parameters)
        .map(withBuffers);
    },
    atOneMoment(read) {
      driver.exec('BEGIN');
      try {
        return read();
      } finally {
        driver.exec('ROLLBACK');
      }
    },
    close: () => driver.close(),
  };
}

/** The drivers give a blob in different forms. */
function withBuffers(row: JsonObject): JsonObject {
  for (const [column, value] of Object.entries(row)) {
    if (value instanceof ArrayBuffer) row[column] = Buffer.from(value);
    else if (value instanceof Uint8Array) row[column] = Buffer.from(value.buffer, value.byteOffset, value.byteLength);
  }
  return row;
}

const PRIVATE_LOG_INDEX = `&vfs=${process.platform === 'win32' ? 'win32' : 'unix'}-none`;

function canWrite(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

function builtInDriver(): DriverClass | undefined {
  // Node 22 warns on stderr that the module is experimental, which users can do nothing about.
  // oxlint-disable-next-line typescript/unbound-method
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return (process.getBuiltinModule('node:sqlite') as { DatabaseSync: DriverClass } | undefined)?.DatabaseSync;
  } finally {
    process.emitWarning = emitWarning;
  }
}

async function libsqlDriver(): Promise<DriverClass> {
  try {
    return (await import('libsql')).default as unknown as DriverClass;
  } catch (cause) {
    throw new Error('reading SQLite needs Node 22.13 or later, or `npm install libsql`', { cause });
  }
}
