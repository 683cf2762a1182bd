// Keeps tables on disk for a command that passes once over a whole store. Other commands hold them in memory.
import { mkdtempSync, openSync, readSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MIB } from '../../../transforms/limits.js';
import { SourceTables, unpackTables, type MemoryLimit, type PackedTables } from './source-tables.js';

/** Ownership compares the calls of one source with those of a few others at a time. */
const MAX_LOADED = 8;
/** A store with fewer bytes of tables than this needs no temporary file. */
const MAX_HELD_BYTES = 2 * MIB;

/** By itself, V8 frees no buffer until it has 32 MB of them, and the process keeps that memory for good. */
const COLLECT_AFTER_BYTES = 4 * MIB;

/** For the rest of this process. `collect` frees the young generation's garbage. */
export function limitMemory(collect: () => void): void {
  SourceTables.memoryLimit ??= new TablesOnDisk(collect);
}

class TablesOnDisk implements MemoryLimit {
  readonly #unloads: (() => void)[] = [];
  #heldBytes = 0;
  #file: number | undefined;
  #fileBytes = 0;
  #readBytes = 0;
  readonly #collect: () => void;

  constructor(collect: () => void) {
    this.#collect = collect;
  }

  noteRead(bytes: number): void {
    if ((this.#readBytes += bytes) < COLLECT_AFTER_BYTES) return;
    this.#readBytes = 0;
    this.#collect();
  }

  noteLoaded(unload: () => void): void {
    if (this.#unloads.push(unload) > MAX_LOADED) this.#unloads.shift()!();
  }

  keep(packed: PackedTables): SourceTables {
    const tables = unpackTables(packed);
    if ((this.#heldBytes += packed.body.length) <= MAX_HELD_BYTES) return tables;
    const start = this.#fileBytes;
    try {
      writeFileSync((this.#file ??= openTemporary()), packed.body);
    } catch {
      // With no room on the disk, all that follow stay in memory.
      this.#heldBytes = -Infinity;
      return tables;
    }
    this.#fileBytes += packed.body.length;
    return tables.storedIn(this, start);
  }

  read(start: number, end: number): Uint8Array {
    const bytes = Buffer.allocUnsafeSlow(end - start);
    readSync(this.#file!, bytes, 0, bytes.length, start);
    return bytes;
  }
}

/** It has no name, so it goes with the process however that ends. */
function openTemporary(): number {
  const folder = mkdtempSync(join(tmpdir(), 'clawparse-'));
  try {
    return openSync(join(folder, 'tables'), 'ax+', 0o600);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
