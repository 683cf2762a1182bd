// Fills the table of turns. Their usage, context and tools are in the other tables, whose rows name their turn.
import { stringOf } from '../../../transforms/fields/span.js';
import type { LazyEvent } from '../../../transforms/lazy-events.js';
import { PROMPT_ORIGINS, type PromptOrigin } from '../../../transforms/rules/prompt.js';
import { timeOf } from '../../../transforms/rules/time.js';
import { TURN_OUTCOMES } from '../../../transforms/rules/turn-codes.js';
import {
  beginsTurn,
  isPrompt,
  isSilentEnd,
  newRun,
  updateProgress,
  noteRun,
  type TurnProgress,
  type Run,
} from '../../../transforms/rules/turns.js';
import { NO_TURN, OPENINGS, TURN_COLUMNS, TURN_WIDTH } from './columns.js';
import type { Notes } from './source-tables.js';
import type { Names } from './names.js';
import { Rows } from './rows.js';

interface OpenTurn extends TurnProgress {
  time: number | undefined;
  line: number;
  origin: number;
  conversation: number;
  promptId: string | undefined;
  toolErrors: number;
  calls: number;
  isSilent: boolean;
  run: Run;
}

/** Plain JSON. */
export interface TurnsState {
  count: number;
  open: OpenTurn | undefined;
}

export class TurnTable {
  readonly rows: Rows;
  /** It gets its row when it ends. */
  open: OpenTurn | undefined;
  readonly #names: Names;
  readonly #notes: Notes;

  constructor(names: Names, notes: Notes, earlier?: Float64Array, state?: TurnsState) {
    this.rows = new Rows(TURN_WIDTH, earlier, state?.count);
    this.open = state?.open;
    this.#names = names;
    this.#notes = notes;
    notes.promptIds.length = notes.errors.length = this.rows.count;
  }

  /** The row of the turn in progress. */
  get current(): number {
    return this.open ? this.rows.count : NO_TURN;
  }

  /** Whether a time lies in one of the turns from this row on that have ended. */
  isInEarlier(time: number | undefined, firstRow: number): boolean {
    const start = firstRow < this.rows.count ? this.rows.numbers[firstRow * TURN_WIDTH + TURN_COLUMNS.time] : 0;
    return time !== undefined && Boolean(start) && time >= start! && time < (this.open?.time ?? 0);
  }

  /** Takes an entry that is new to its session. `origin` is a prompt's, where it is known without its text. */
  add(event: LazyEvent, line: number, conversation: number, origin?: PromptOrigin): void {
    if (beginsTurn(event, this.open?.run)) {
      this.close();
      this.open = {
        time: timeOf(event.timestamp),
        line,
        origin: isPrompt(event) ? (origin ? PROMPT_ORIGINS.indexOf(origin) : OPENINGS.unread) : OPENINGS.noPrompt,
        conversation,
        promptId: stringOf(event.id),
        outcome: 'unfinished',
        error: undefined,
        durationMs: 0,
        model: undefined,
        compactions: 0,
        toolErrors: 0,
        calls: 0,
        isSilent: false,
        run: newRun(),
      };
    }
    if (!this.open) return;
    noteRun(this.open.run, event);
    updateProgress(this.open, this.open.time, event);
    this.open.isSilent = isSilentEnd(event) ?? this.open.isSilent;
  }

  close(): void {
    const turn = this.open;
    if (!turn) return;
    this.open = undefined;
    const at = this.rows.add();
    const { numbers } = this.rows;
    numbers[at + TURN_COLUMNS.time] = turn.time ?? 0;
    numbers[at + TURN_COLUMNS.line] = turn.line;
    numbers[at + TURN_COLUMNS.origin] = turn.origin;
    numbers[at + TURN_COLUMNS.conversation] = turn.conversation;
    numbers[at + TURN_COLUMNS.outcome] = TURN_OUTCOMES.indexOf(turn.outcome);
    numbers[at + TURN_COLUMNS.durationMs] = turn.durationMs;
    numbers[at + TURN_COLUMNS.model] = turn.model === undefined ? -1 : this.#names.entryOf(turn.model).index;
    numbers[at + TURN_COLUMNS.compactions] = turn.compactions;
    numbers[at + TURN_COLUMNS.toolErrors] = turn.toolErrors;
    numbers[at + TURN_COLUMNS.calls] = turn.calls;
    numbers[at + TURN_COLUMNS.isSilent] = Number(turn.isSilent);
    this.#notes.promptIds.push(turn.promptId ?? null);
    this.#notes.errors.push(turn.error ?? null);
  }

  state(): TurnsState {
    return { count: this.rows.count, open: this.open };
  }
}
