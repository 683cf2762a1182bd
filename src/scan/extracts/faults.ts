// What would keep a session from loading: damage, and entries that refer to others which are not there.
import type { DiagnosticCode } from '../../../transforms/diagnostics.js';
import type { TranscriptEvent } from '../../../transforms/events.js';
import { MIB } from '../../../transforms/limits.js';
import { ToolPairing } from '../../../transforms/rules/tool-pairing.js';
import type { Extract } from './extract.js';

export type FaultCode =
  | DiagnosticCode
  | 'missing-header'
  | 'missing-parent'
  | 'orphan-result'
  | 'unanswered-call'
  | 'oversized-line';

export type Fault = [code: FaultCode, line: number, message: string];

type Note = (...fault: Fault) => void;

/** Its value is in order of line. */
export const faultsExtract: Extract<Fault[]> = {
  name: 'faults',
  takesTickets: true,
  create() {
    const faults: Fault[] = [];
    const note: Note = (...fault) => faults.push(fault);
    let structure = new Structure(note);
    return {
      write(event) {
        if (event.type === 'diagnostic') return note(event.code, event.line, event.message);
        if (event.type !== 'summary') return structure.add(event);
        structure.finish();
        structure = new Structure(note);
      },
      longLine: (line, bytes) => note('oversized-line', line, `The line is ${(bytes / MIB).toFixed(1)} MiB long.`),
      finish: () => faults.sort((a, b) => a[1] - b[1]),
    };
  },
};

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
