// Looks through one transcript for what would keep it from loading.
import { diagnostic } from '../../../transforms/diagnostics.js';
import type { TranscriptEvent } from '../../../transforms/events.js';
import { describeForeign, FOREIGN_SAMPLE_BYTES } from '../../../transforms/formats/foreign.js';
import { NEWLINE } from '../../../transforms/input/line-cutter.js';
import type { Damage } from '../../../transforms/input/to-utf8.js';
import { MIB } from '../../../transforms/limits.js';
import { createParser } from '../../../transforms/pipeline.js';
import { ToolPairing } from '../../../transforms/rules/tool-pairing.js';
import { finding, type Finding, type FindingCode } from './findings.js';

/** Real lines stay well below this, and other readers have failed not far above it. */
const OVERSIZED_BYTES = 4 * MIB;

type Note = (code: FindingCode, line: number, message: string) => void;

export interface Inspection {
  /** By line. */
  findings: Finding[];
  /** The last line of each session but the last, which runs to the end. */
  sessionEnds: number[];
}

export async function inspect(bytes: AsyncIterable<Buffer | Damage>, file: string): Promise<Inspection> {
  const findings: Finding[] = [];
  const sessionEnds: number[] = [];
  const note: Note = (code, line, message) => findings.push(finding(code, { file, line }, message));
  const ruler = new LineRuler(note);
  let structure = new Structure(note);
  let sessions = 0;

  function take(event: TranscriptEvent): void {
    if (event.type === 'diagnostic') return note(event.code, event.line, event.message);
    if (event.type !== 'summary') {
      if (sessionEnds.length < sessions) sessionEnds.push(event.line! - 1);
      return structure.add(event);
    }
    structure.finish();
    structure = new Structure(note);
    sessions++;
  }

  for await (const batch of createParser({ lineNumbers: true }).parse(ruler.measure(bytes))) batch.forEach(take);
  // Every line of some other kind of file would be called damaged, which says less than naming the kind.
  if (sessions === 0 && ruler.sample?.[0] !== 0x7b) findings.length = 0;
  if (sessions === 0) take(diagnostic('no-transcript', 1, describeForeign(ruler.sample ?? Buffer.alloc(0))));
  return { findings: findings.sort((a, b) => a.line! - b.line!), sessionEnds };
}

interface OpenCall {
  id: string;
  name: string;
  line: number;
}

/** How the entries of one session refer to each other. */
class Structure {
  readonly #note: Note;
  readonly #ids = new Set<string | undefined>();
  readonly #open = new ToolPairing<OpenCall>();
  /** `ToolPairing` forgets the oldest of very many. */
  readonly #unanswered = new Set<OpenCall>();
  /** Entries whose parent had not been seen. It may yet come. */
  readonly #early: { parentId: string; line: number }[] = [];
  #firstLine: number | undefined;
  #headerLine: number | undefined;

  constructor(note: Note) {
    this.#note = note;
  }

  add(event: TranscriptEvent): void {
    const { id, parentId, line = 1 } = event;
    this.#firstLine ??= line;
    if (parentId && !this.#ids.has(parentId)) this.#early.push({ parentId, line });
    this.#ids.add(id);
    if (event.type === 'session') this.#headerLine = line;
    if (event.type === 'tool_result') this.#answer(event.toolUseId, event.toolName, line);
    if (event.type !== 'message') return;
    for (const block of event.blocks) {
      if (block.type !== 'tool_use') continue;
      const call = { id: block.id, name: block.name, line };
      this.#open.add(call);
      this.#unanswered.add(call);
    }
  }

  finish(): void {
    if (this.#headerLine !== this.#firstLine) {
      const message = this.#headerLine
        ? `The header comes late, on line ${this.#headerLine}.`
        : 'The session has no header.';
      this.#note('missing-header', this.#firstLine ?? 1, message);
    }
    for (const { parentId, line } of this.#early) {
      if (!this.#ids.has(parentId)) this.#note('missing-parent', line, `The parent ${parentId} is not in the session.`);
    }
    for (const { id, name, line } of this.#unanswered) {
      this.#note('unanswered-call', line, `The ${name} call ${id} has no result.`);
    }
  }

  #answer(id: string | undefined, name = 'tool', line: number): void {
    const call = this.#open.take(id);
    if (call) this.#unanswered.delete(call);
    else this.#note('orphan-result', line, `The ${name} result ${id ?? 'with no id'} answers no open call.`);
  }
}

/** Measures lines as their bytes go by. */
class LineRuler {
  /** The start of the input. */
  sample: Buffer | undefined;
  readonly #note: Note;
  #line = 1;
  #length = 0;

  constructor(note: Note) {
    this.#note = note;
  }

  async *measure(chunks: AsyncIterable<Buffer | Damage>): AsyncGenerator<Buffer | Damage> {
    for await (const chunk of chunks) {
      if (Buffer.isBuffer(chunk)) this.#add(chunk);
      else if (this.#length > 0) this.#endLine();
      yield chunk;
    }
    this.#endLine();
  }

  #add(chunk: Buffer): void {
    this.sample ??= chunk.subarray(0, FOREIGN_SAMPLE_BYTES);
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      this.#length += end - start;
      this.#endLine();
      start = end + 1;
    }
    this.#length += chunk.length - start;
  }

  #endLine(): void {
    if (this.#length >= OVERSIZED_BYTES) {
      this.#note('oversized-line', this.#line, `The line is ${(this.#length / MIB).toFixed(1)} MiB long.`);
    }
    this.#line++;
    this.#length = 0;
  }
}
