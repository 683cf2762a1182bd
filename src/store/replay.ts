// The index holds positions, not text. This reads the few entries whose text a report shows.
import type { ToolResultEvent, ToolUseBlock, TranscriptEvent } from '../../transforms/events.js';
import { NEWLINE } from '../../transforms/input/line-cutter.js';
import type { Damage } from '../../transforms/input/to-utf8.js';
import { createReader, type Reader } from '../../transforms/reader.js';
import { isPrompt } from '../../transforms/rules/turns.js';
import { TOOL_COLUMNS } from '../scan/tables/columns.js';
import { identityOf } from '../scan/tables/tool-identity.js';
import { cannotRead, type Problem } from '../sources/problems.js';
import { readSource, yieldToEventLoop } from '../sources/read-source.js';
import { sourceName } from '../sources/source.js';
import { DatabasePool } from '../sources/sqlite/database-pool.js';
import { addTo, groupBy } from '../../transforms/group-by.js';
import type { ToolRow } from './ownership/tool-calls.js';
import type { Part } from '../parts/copies.js';

/** What an event is found by: a prompt's place, a tool call's `identity`, or the id that a result answers. */
type Key = string | number;

/**
 * Is given the events that have its key, and for a call the index of its block. Returns the key to wait for next, or
 * undefined once it has what it wants.
 */
export type OnMatch = (event: TranscriptEvent, block: number) => Key | undefined;

export interface Wanted {
  part: Part;
  /** The line to begin on. */
  from: number;
  key: Key;
  /** For each attempt. */
  begin(): OnMatch;
}

/** `before` counts the prompts before it on its line, which can hold a whole array of entries. */
export function promptKey(line: number, before: number): Key {
  return `prompt ${line} ${before}`;
}

function resultKey(id: string | undefined): Key {
  return `result ${id}`;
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

  function begin(): OnMatch {
    let call: ToolUseBlock;
    return (event, block) => {
      if (event.type === 'message') call = event.blocks[block] as ToolUseBlock;
      const isResult = event.type === 'tool_result' && event.line! >= numbers[at + TOOL_COLUMNS.line]!;
      if (needsResult && !isResult) return resultKey(call.id);
      use(call, isResult ? event : undefined);
      return undefined;
    };
  }

  return { part, from: numbers[at + TOOL_COLUMNS.from]!, key: numbers[at + TOOL_COLUMNS.identity]!, begin };
}

/** Returns the sources that could not be read. */
export async function replay(wanted: Wanted[]): Promise<Problem[]> {
  const problems: Problem[] = [];
  const databases = new DatabasePool();
  for (const [source, own] of groupBy(wanted, ({ part }) => [part.ref.source])) {
    try {
      own.sort((a, b) => a.from - b.from);
      const missed = own[0]!.part.tables.head.isSequential ? own : await serve(own, databases, true);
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
  const { ref, tables } = wanted[0]!.part;
  const player = new Player(wanted, maySkip);
  const marks = maySkip ? tables.notes.marks : [];
  const nextMark = (): (typeof marks)[number] | undefined => marks.findLast(([line]) => line <= player.nextLine);
  for (let mark = nextMark(), isReading = true; isReading;) {
    player.line = mark?.[0] ?? 1;
    isReading = false;
    for await (const { input } of readSource(ref.source, { databases, start: mark?.[1] })) {
      player.write(input);
      await yieldToEventLoop();
      if (player.nextLine === Infinity) return [];
      mark = nextMark();
      if ((isReading = mark !== undefined && mark[0] > player.line)) break;
    }
  }
  return player.finish();
}

interface Attempt {
  wanted: Wanted;
  take: OnMatch;
}

/** Decodes a source's lines while some are wanted. If it may skip the others, it only counts them. */
class Player {
  /** The one that the next byte is in. */
  line = 1;
  /** The last to begin comes first. */
  readonly #waiting: Wanted[];
  readonly #maySkip: boolean;
  /** By the key that each waits for. */
  readonly #active = new Map<Key, Attempt[]>();
  #reader: Reader | undefined;

  constructor(wanted: Wanted[], maySkip: boolean) {
    this.#waiting = wanted.toReversed();
    this.#maySkip = maySkip;
  }

  /** The next that is wanted. */
  get nextLine(): number {
    if (this.#active.size > 0) return this.line;
    return this.#waiting.at(-1)?.from ?? Infinity;
  }

  write(input: Buffer | Damage): void {
    if (!Buffer.isBuffer(input)) return this.#reader?.write(input);
    for (let start = 0; start < input.length && this.nextLine < Infinity;) {
      this.#activate(this.line);
      const end = input.indexOf(NEWLINE, start) + 1;
      if (this.#maySkip && this.#active.size === 0) this.#reader = undefined;
      else (this.#reader ??= this.#open()).write(input.subarray(start, end || undefined));
      if (end === 0) return;
      this.line++;
      start = end;
    }
  }

  finish(): Wanted[] {
    this.#reader?.finish();
    const active = [...this.#active.values()].flat().map(({ wanted }) => wanted);
    return [...active, ...this.#waiting].sort((a, b) => a.from - b.from);
  }

  #activate(line: number): void {
    while ((this.#waiting.at(-1)?.from ?? Infinity) <= line) {
      const wanted = this.#waiting.pop()!;
      this.#await(wanted.key, { wanted, take: wanted.begin() });
    }
  }

  #await(key: Key | undefined, attempt: Attempt): void {
    if (key !== undefined) addTo(this.#active, key, attempt);
  }

  #offer(event: TranscriptEvent, key: Key, block = 0): void {
    const attempts = this.#active.get(key) ?? [];
    this.#active.delete(key);
    for (const one of attempts) this.#await(event.line! < one.wanted.from ? key : one.take(event, block), one);
  }

  #open(): Reader {
    let [promptLine, prompts] = [0, 0];
    const give = (event: TranscriptEvent): void => {
      // Damage can end a line without a newline, which puts the reader's count ahead of this one.
      this.#activate(event.line!);
      if (event.type === 'tool_result') this.#offer(event, resultKey(event.toolUseId));
      if (event.type !== 'message') return;
      for (const [at, block] of event.blocks.entries())
        if (block.type === 'tool_use') this.#offer(event, identityOf(block, event, at), at);
      if (!isPrompt(event)) return;
      if (event.line !== promptLine) [promptLine, prompts] = [event.line!, 0];
      this.#offer(event, promptKey(promptLine, prompts++));
    };
    return createReader(
      give,
      { lineNumbers: true },
      {},
      { framing: { line: this.line - 1 }, decoder: { formats: {} } },
    );
  }
}
