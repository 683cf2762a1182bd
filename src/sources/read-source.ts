// Reads what any source has gained since a position.
import type { Damage } from '../../transforms/input/to-utf8.js';
import { isPlainFile, readFileSteps, type FilePosition } from './file/file-source.js';
import { openSource } from './open.js';
import type { Source } from './source.js';
import type { DatabasePool } from './sqlite/database-pool.js';
import { readRows, RewrittenError, type RowCursor } from './sqlite/rows-source.js';

export interface Position {
  file?: FilePosition | undefined;
  rows?: RowCursor | undefined;
}

export interface Step {
  chunks: Iterable<Buffer | Damage>;
  /** Just after the chunks. Absent where the source can only be read whole. */
  position?: Position;
  /** The source is read from its start: for the first time, or because it was rewritten. */
  isFromStart: boolean;
}

export interface StepOptions {
  /** Whether a last line without its newline may yet be finished. */
  canGrow: boolean;
  /** Bytes of a file past which nothing is read. */
  limit?: number | undefined;
  databases: DatabasePool;
}

export async function* readSteps(
  source: Source,
  from: Position | undefined,
  options: StepOptions,
): AsyncGenerator<Step> {
  if (source.kind === 'rows') return yield* rowSteps(source, from?.rows, options.databases);
  if (source.kind === 'file' && options.canGrow && isPlainFile(source.path)) {
    for (const step of readFileSteps(source.path, from?.file, options.limit))
      yield { ...step, position: { file: step.position } };
    return;
  }
  let isFromStart = true;
  for await (const chunk of openSource(source, options.databases)) {
    yield { chunks: [chunk], isFromStart };
    isFromStart = false;
  }
}

async function* rowSteps(
  source: Source & { kind: 'rows' },
  from: RowCursor | undefined,
  databases: DatabasePool,
): AsyncGenerator<Step> {
  const database = databases.open(source.path);
  const start = from && database.isUnchangedUpTo(source.sessionId, from) ? from : undefined;
  let isFromStart = start === undefined;
  try {
    for await (const { chunks, cursor } of readRows(database, source.sessionId, start)) {
      yield { chunks, position: { rows: cursor }, isFromStart };
      isFromStart = false;
    }
  } catch (error) {
    if (!(error instanceof RewrittenError)) throw error;
    yield* rowSteps(source, undefined, databases);
  }
}
