import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { crc32 } from 'node:zlib';
import type { Checkpoint } from '../../transforms/checkpoint.js';
import { asObject, tryParse } from '../../transforms/json-fields.js';
import { writeAtomically } from '../disk/atomic-write.js';
import { causeOf, errorCode } from '../disk/errors.js';
import { tryLock, type Lock } from '../disk/lock.js';
import { CliError } from './command.js';

const MIN_INTERVAL_MS = 1000;
/** Saving a large state gets at most this share of the time. */
const SAVE_SHARE = 0.005;
const MAX_INTERVAL_MS = 10_000;

/** The file of `--state`: a checkpoint with a `checksum` of its state, used by one process at a time. */
export class StateFile {
  readonly checkpoint: Checkpoint | undefined;
  readonly #path: string;
  readonly #lock: Lock;
  #nextSave = 0;

  constructor(path: string) {
    this.#path = resolve(path);
    const lock = this.#attempt('lock', () => tryLock(this.#path));
    if (!lock)
      throw new CliError(`${path} is in use by another clawparse. Stop that one, or give another --state file.`);
    this.#lock = lock;
    try {
      this.checkpoint = this.#read();
    } catch (error) {
      lock.release();
      throw error;
    }
  }

  /** How long until the next save is worth its cost. */
  get waitMs(): number {
    return Math.max(0, this.#nextSave - performance.now());
  }

  save(take: () => Checkpoint): void {
    const began = performance.now();
    const { version, stage, state } = take();
    const json = Buffer.from(JSON.stringify(state));
    const opening = JSON.stringify({ version, stage, checksum: crc32(json) }).slice(0, -1);
    this.#attempt('write', () => writeAtomically(this.#path, [`${opening},"state":`, json, '}\n']));
    const now = performance.now();
    this.#nextSave = now + Math.min(MAX_INTERVAL_MS, Math.max(MIN_INTERVAL_MS, (now - began) / SAVE_SHARE));
  }

  close(): void {
    this.#lock.release();
  }

  unusable(reason: string): CliError {
    const advice =
      'Restore it, or delete it to start afresh (a tail with --from-start then delivers everything again).';
    return new CliError(`The state file ${this.#path} cannot be used. ${reason}\n${advice}`);
  }

  #read(): Checkpoint | undefined {
    let text: string;
    try {
      text = readFileSync(this.#path, 'utf8');
    } catch (error) {
      if (errorCode(error) === 'ENOENT') return undefined;
      throw new CliError(`Cannot read the state file ${this.#path}: ${causeOf(error)}.`);
    }
    const stored = asObject(tryParse(text));
    if (!stored) throw this.unusable('It is damaged: it is not a JSON object.');
    if (stored.checksum !== crc32(JSON.stringify(stored.state ?? null)))
      throw this.unusable('It is damaged: its checksum is wrong.');
    return stored as unknown as Checkpoint;
  }

  #attempt<Result>(verb: string, work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      throw new CliError(`Cannot ${verb} the state file ${this.#path}: ${causeOf(error)}.`);
    }
  }
}
