// Fills the table of tool calls.
import { hashOfValue, sizeOf } from '../../../transforms/fields/measure.js';
import { retain, stringOf } from '../../../transforms/fields/span.js';
import { hasAction } from '../../../transforms/formats/tool-actions.js';
import type { LazyMessage, LazyResult, LazyToolUse } from '../../../transforms/lazy-events.js';
import { hashText, mixHashes } from '../../../transforms/rules/hash.js';
import { timeOf } from '../../../transforms/rules/time.js';
import { ToolPairing } from '../../../transforms/rules/tool-pairing.js';
import { link, unwrapCalls, type OpenCall } from '../../../transforms/stages/link-tools.js';
import { TOOL_COLUMNS, TOOL_FLAGS, TOOL_OUTCOMES, TOOL_WIDTH } from './columns.js';
import type { NoteFault } from './faults.js';
import type { Names } from './names.js';
import { Rows } from './rows.js';
import { fingerprintOf, identityOf } from './tool-identity.js';

interface OpenRow extends OpenCall {
  /** Where its row begins. */
  at: number;
  line: number;
  /** A hash of its tool and arguments. */
  asked: number;
}

/** Plain JSON. */
export interface ToolsState {
  count: number;
  open: OpenRow[];
}

/** Where in its source an event is. */
export interface Position {
  line: number;
  /** The line of the event before. A reply that was joined from several lines began no earlier. */
  from: number;
}

export class ToolTable {
  readonly rows: Rows;
  readonly #names: Names;
  readonly #position: Position;
  readonly #noteFault: NoteFault;
  readonly #pairing = new ToolPairing<OpenRow>();

  /** `position` is that of whichever event is being added. */
  constructor(names: Names, position: Position, noteFault: NoteFault, earlier?: Float64Array, state?: ToolsState) {
    this.rows = new Rows(TOOL_WIDTH, earlier, state?.count);
    this.#names = names;
    this.#position = position;
    this.#noteFault = noteFault;
    for (const call of state?.open ?? []) {
      this.#pairing.open(call.id, call);
      // The end of the earlier scan may have answered it.
      this.#clearResult(call.at);
    }
  }

  /** Gives the message its real calls, as `linkTools` does. */
  unwrap(message: LazyMessage): void {
    unwrapCalls(message, this.#pairing);
  }

  addCalls(message: LazyMessage, turn: number, isNew: boolean): void {
    const { blocks } = message;
    for (let index = 0; index < blocks.length; index++) {
      const block = blocks[index]!;
      if (block.type === 'tool_use') this.#addCall(block, message, index, turn, isNew);
    }
  }

  /** Links it, as `linkTools` does. Returns false if it answers a call that its session already held. */
  addResult(result: LazyResult, turn: number): boolean {
    const call = this.#pairing.close(result.toolUseId);
    const { line } = this.#position;
    link(result, call);
    if (!call) {
      const name = `${result.toolName ?? 'tool'} result ${stringOf(result.toolUseId) ?? 'with no id'}`;
      this.#noteFault('orphan-result', line, `The ${name} answers no open call.`);
      return true;
    }
    const { numbers } = this.rows;
    const { at } = call;
    numbers[at + TOOL_COLUMNS.outcome] = result.isError ? TOOL_OUTCOMES.failed : TOOL_OUTCOMES.ok;
    numbers[at + TOOL_COLUMNS.durationMs] = result.durationMs ?? -1;
    numbers[at + TOOL_COLUMNS.outputBytes] = outputBytesOf(result);
    numbers[at + TOOL_COLUMNS.line] = line;
    if (numbers[at + TOOL_COLUMNS.turn] === turn)
      numbers[at + TOOL_COLUMNS.fingerprint] = fingerprintOf(call.asked, result);
    return (numbers[at + TOOL_COLUMNS.flags]! & TOOL_FLAGS.duplicate) === 0;
  }

  /** At a header, and at the end. */
  giveUp(): void {
    for (const call of this.#pairing.closeAll()) this.#noteUnanswered(call);
  }

  retain(): void {
    for (const { id } of this.#pairing.waiting()) retain(id);
  }

  state(): ToolsState {
    return { count: this.rows.count, open: this.#pairing.waiting() };
  }

  #addCall(call: LazyToolUse, message: LazyMessage, index: number, turn: number, isNew: boolean): void {
    const { id, name } = call;
    const { parentToolUseId: agent, timestamp } = message;
    const tool = this.#names.entryOf(name);
    const input = hashOfValue(call.input);
    const at = this.rows.add();
    const { numbers } = this.rows;
    numbers[at + TOOL_COLUMNS.time] = timeOf(timestamp) ?? 0;
    numbers[at + TOOL_COLUMNS.identity] = identityOf(call, message, index, tool.hash, input);
    numbers[at + TOOL_COLUMNS.tool] = tool.index;
    numbers[at + TOOL_COLUMNS.turn] = turn;
    numbers[at + TOOL_COLUMNS.from] = this.#position.from;
    numbers[at + TOOL_COLUMNS.flags] =
      (tool.isActingTool || call.action || hasAction(call.input) ? TOOL_FLAGS.mayAct : 0) |
      (isNew ? 0 : TOOL_FLAGS.duplicate);
    this.#clearResult(at);

    // Sub-agents that each make a call once are no loop.
    const asked = mixHashes(agent === undefined ? tool.hash : mixHashes(tool.hash, hashText(agent)), input);
    const { line } = this.#position;
    const forgotten = this.#pairing.open(id, {
      id,
      name,
      timestamp,
      isWrapped: call.wrapper !== undefined,
      at,
      line,
      asked,
    });
    if (forgotten) this.#noteUnanswered(forgotten);
  }

  #clearResult(at: number): void {
    const { numbers } = this.rows;
    for (let column: number = TOOL_COLUMNS.outcome; column < TOOL_WIDTH; column++) numbers[at + column] = 0;
    numbers[at + TOOL_COLUMNS.durationMs] = -1;
  }

  #noteUnanswered({ id, name, line }: OpenRow): void {
    this.#noteFault('unanswered-call', line, `The ${name} call ${stringOf(id)} has no result.`);
  }
}

/** Of its texts, with a newline between them. */
function outputBytesOf({ blocks }: LazyResult): number {
  let bytes = -1;
  for (const block of blocks) if (block.type === 'text') bytes += sizeOf(block.text) + 1;
  return Math.max(0, bytes);
}
