// The index holds positions, not text. This reads the few entries whose text a report shows.
import type { Block, MessageEvent, ToolResultEvent, ToolUseBlock, TranscriptEvent } from '../../transforms/events.js';
import { NEWLINE } from '../../transforms/input/line-cutter.js';
import type { Damage } from '../../transforms/input/to-utf8.js';
import { createReader, type Reader } from '../../transforms/reader.js';
import { TOOL_COLUMNS } from '../scan/columns.js';
import { identityOf } from '../scan/tool-identity.js';
import { cannotRead, type Problem } from '../sources/problems.js';
import { pauseNowAndThen, readSource } from '../sources/read-source.js';
import { sourceName } from '../sources/source.js';
import { DatabasePool } from '../sources/sqlite/database-pool.js';
import { groupBy } from './group-by.js';
import type { ToolRow } from './ownership/tool-calls.js';
import type { Part } from './sessions/copies.js';

/** Is given the events from a line on, until it returns true. */
export type Take = (event: TranscriptEvent) => boolean;

export interface Wanted {
  part: Part;
  /** The line to begin on. */
  from: number;
  /** For each attempt. */
  begin(): Take;
}

/** A tool call, and on request the result that its row tells of. */
export function wantCall(
  row: ToolRow,
  needsResult: boolean,
  use: (call: ToolUseBlock, result: ToolResultEvent | undefined) => void,
): Wanted {
  const {
    tools: { part, numbers },
    at,
  } = (needsResult && row.tools.answeredIn?.get(row.at)) || row;
  const isIt = (block: Block, message: MessageEvent, index: number): boolean =>
    block.type === 'tool_use' && identityOf(block, message, index) === numbers[at + TOOL_COLUMNS.identity];

  function begin(): Take {
    let call: ToolUseBlock | undefined;
    return (event) => {
      if (event.type === 'message')
        call ??= event.blocks.find((block, index) => isIt(block, event, index)) as ToolUseBlock | undefined;
      const isResult =
        event.type === 'tool_result' && event.toolUseId === call?.id && event.line! >= numbers[at + TOOL_COLUMNS.line]!;
      if (!call || (needsResult && !isResult)) return false;
      use(call, isResult ? event : undefined);
      return true;
    };
  }

  return { part, from: numbers[at + TOOL_COLUMNS.from]!, begin };
}

/** Returns the sources that could not be read. */
export async function replay(wanted: Wanted[]): Promise<Problem[]> {
  const problems: Problem[] = [];
  const databases = new DatabasePool();
  for (const [source, own] of groupBy(wanted, ({ part }) => [part.ref.source])) {
    try {
      own.sort((a, b) => a.from - b.from);
      const missed = own[0]!.part.digest.head.isSequential ? own : await serve(own, databases, true);
      // Some lines mean nothing without those long before them.
      if (missed.length > 0 && (await serve(missed, databases, false)).length > 0)
        throw new Error('it changed while it was being read');
    } catch (error) {
      problems.push(cannotRead(sourceName(source), error));
    }
  }
  databases.close();
  return problems;
}

/** Returns those that did not find what they wanted. */
async function serve(wanted: Wanted[], databases: DatabasePool, maySkip: boolean): Promise<Wanted[]> {
  const { ref, digest } = wanted[0]!.part;
  const player = new Player(
    wanted.map((one) => ({ ...one, take: one.begin() })),
    maySkip,
  );
  const marks = maySkip ? digest.notes.marks : [];
  const nextMark = (): (typeof marks)[number] | undefined => marks.findLast(([line]) => line <= player.nextLine);
  for (let mark = nextMark(), isReading = true; isReading;) {
    player.line = mark?.[0] ?? 1;
    isReading = false;
    for await (const { input } of readSource(ref.source, { databases, start: mark?.[1] })) {
      player.write(input);
      await pauseNowAndThen();
      if (player.nextLine === Infinity) return [];
      mark = nextMark();
      if ((isReading = mark !== undefined && mark[0] > player.line)) break;
    }
  }
  return player.finish();
}

type Attempt = Wanted & { take: Take };

/** Decodes a source's lines while some are wanted. If it may skip the others, it only counts them. */
class Player {
  /** The one that the next byte is in. */
  line = 1;
  /** The last to begin comes first. */
  readonly #waiting: Attempt[];
  readonly #maySkip: boolean;
  #active: Attempt[] = [];
  #reader: Reader | undefined;

  constructor(wanted: Attempt[], maySkip: boolean) {
    this.#waiting = wanted.toReversed();
    this.#maySkip = maySkip;
  }

  /** The next that is wanted. */
  get nextLine(): number {
    if (this.#active.length > 0) return this.line;
    return this.#waiting.at(-1)?.from ?? Infinity;
  }

  write(input: Buffer | Damage): void {
    if (!Buffer.isBuffer(input)) return this.#reader?.write(input);
    for (let start = 0; start < input.length && this.nextLine < Infinity;) {
      this.#activate(this.line);
      const end = input.indexOf(NEWLINE, start) + 1;
      if (this.#maySkip && this.#active.length === 0) this.#reader = undefined;
      else (this.#reader ??= this.#open()).write(input.subarray(start, end || undefined));
      if (end === 0) return;
      this.line++;
      start = end;
    }
  }

  finish(): Wanted[] {
    this.#reader?.finish();
    return [...this.#active, ...this.#waiting.toReversed()];
  }

  #activate(line: number): void {
    while ((this.#waiting.at(-1)?.from ?? Infinity) <= line) this.#active.push(this.#waiting.pop()!);
  }

  #open(): Reader {
    const give = (event: TranscriptEvent): void => {
      // Damage can end a line without a newline, which puts the reader's count ahead of this one.
      this.#activate(event.line!);
      this.#active = this.#active.filter((one) => event.line! < one.from || !one.take(event));
    };
    return createReader(
      give,
      { lineNumbers: true },
      {},
      { framing: { line: this.line - 1 }, decoder: { formats: {} } },
    );
  }
}
