// Looks through one transcript for what would keep it from loading.
import type { SessionEvent, TranscriptEvent } from '../../../transforms/events.js';
import { NEWLINE } from '../../../transforms/input/line-cutter.js';
import type { Damage } from '../../../transforms/input/to-utf8.js';
import { MIB } from '../../../transforms/limits.js';
import { ToolPairing } from '../../../transforms/rules/tool-pairing.js';
import { parseWhole } from '../../read/read-events.js';
import { finding, type Finding, type FindingCode } from './findings.js';

/** Real lines stay well below this, and other readers have failed not far above it. */
const OVERSIZED_BYTES = 4 * MIB;

type Note = (code: FindingCode, line: number, message: string) => void;

export interface Inspection {
  /** By line. */
  findings: Finding[];
  headers: SessionEvent[];
}

export async function inspect(bytes: AsyncIterable<Buffer | Damage>, file: string): Promise<Inspection> {
  const findings: Finding[] = [];
  const headers: SessionEvent[] = [];
  const note: Note = (code, line, message) => findings.push(finding(code, { file, line }, message));
  const ruler = new LineRuler(note);
  let structure = new Structure(note);

  function take(event: TranscriptEvent): void {
    if (event.type === 'session') headers.push(event);
    if (event.type === 'diagnostic') {
      // Every line of some other kind of file would be called damaged, which says less than naming the kind.
      if (event.code === 'no-transcript' && ruler.firstByte !== 0x7b) findings.length = 0;
      note(event.code, event.line, event.message);
    } else if (event.type === 'summary') {
      structure.finish();
      structure = new Structure(note);
    } else {
      structure.add(event);
    }
  }

  for await (const batch of parseWhole(ruler.measure(bytes), { lineNumbers: true })) batch.forEach(take);
  return { findings: findings.sort((a, b) => a.line! - b.line!), headers };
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
    const answered = this.#open.follow(event, ({ id: callId, name }) => {
      const call = { id: callId, name, line };
      this.#unanswered.add(call);
      return call;
    });
    if (answered) {
      this.#unanswered.delete(answered);
    } else if (event.type === 'tool_result') {
      const result = `${event.toolName ?? 'tool'} result ${event.toolUseId ?? 'with no id'}`;
      this.#note('orphan-result', line, `The ${result} answers no open call.`);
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
}

/** Measures lines as their bytes go by. */
class LineRuler {
  firstByte: number | undefined;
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
    this.firstByte ??= chunk[0];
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
