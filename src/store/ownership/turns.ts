// The turns that count for a session. Each of its calls goes to exactly one, so they add up to the session, whatever
// forks, copies and native logs there are.
import type { UsageTotals } from '../../../transforms/events.js';
import { PROMPT_ORIGINS } from '../../../transforms/rules/prompt.js';
import { emptyTotals, hasFigures } from '../../../transforms/rules/usage.js';
import { CALL_WIDTH, COLUMNS } from '../../scan/tables/call-rows.js';
import { unpackSums } from '../../scan/tables/call-sums.js';
import { OPENINGS, TURN_COLUMNS, TURN_WIDTH } from '../../scan/tables/columns.js';
import { continuationsOf, nextSessionOf, type Copies, type Part } from '../../parts/copies.js';
import type { StoredSession } from '../sessions/stored-session.js';
import type { CallRange } from './session-usage.js';

const HEARTBEAT = PROMPT_ORIGINS.indexOf('heartbeat');

/** What is known of every turn without a look at its tool calls or its text. */
export interface TurnRow {
  readonly turns: SessionTurns;
  /** The part whose table has it, and its row there. Absent for calls that no part's turns hold. */
  readonly part: Part | undefined;
  readonly row: number;
  /** Counts from 1. 0 for a turn that only a copy holds. */
  readonly number: number;
  readonly conversation: number;
  readonly isHeartbeat: boolean;
  time: number | undefined;
  durationMs: number;
  readonly usage: UsageTotals;
}

/** Adds some neighbouring rows of a range to a turn's usage. */
export type AddCalls = (turn: TurnRow, range: CallRange, from: number, end: number) => void;

export class SessionTurns {
  readonly stored: StoredSession;
  /** Those that `show` gives, a fork's inherited ones included. */
  readonly listed: TurnRow[] = [];
  /** For each part that has them, its turns by their rows. */
  readonly #byRow = new Map<Part, TurnRow[]>();
  readonly #tables = new Map<Part, Float64Array>();
  /** The turns from before the transcript's first, which a trim left only in a copy. */
  readonly #trimmed: TurnRow[];
  #dated: TurnRow[] | undefined;

  constructor(stored: StoredSession) {
    this.stored = stored;
    const { copies } = stored;
    if (beginsInNativeLog(copies)) this.listed.push(this.#turn(undefined, 0, 1));
    for (const part of copies.length === 1 ? copies : [copies[0], ...continuationsOf(copies)]) this.#list(part);
    this.#trimmed = copies.length === 1 ? [] : this.#findTrimmed();
  }

  /** The parts whose rows name their turns. Those of any other are placed by their times. */
  isListed(part: Part): boolean {
    return this.#byRow.has(part);
  }

  /** The turn of a row of a part's calls or tool calls, given that row's `turn` and `time`. */
  turnOf(part: Part, row: number, time: number): TurnRow | undefined {
    // As in `show`, what a native log has at the very time of a prompt comes before it.
    if (part.ref.isNative) return this.#turnAt(time - 1) ?? this.listed[0];
    return this.#byRow.get(part)?.[row - part.session.firstTurn] ?? this.#turnAt(time);
  }

  column({ part, row }: TurnRow, column: number): number | undefined {
    return part && this.#tables.get(part)![row * TURN_WIDTH + column];
  }

  /** Credits the session's calls to its turns, and gives those that are its own. Call it once. */
  credit(add: AddCalls): TurnRow[] {
    const { stored, listed } = this;
    let unplaced: TurnRow | undefined;
    stored.usage.ranges.forEach((range, index) => {
      const part = stored.copies[index]!;
      const { rows, end } = range;
      const isListed = this.isListed(part);
      for (let from = range.from, next = from; from < end; from = next) {
        const row = rows[from * CALL_WIDTH + COLUMNS.turn]!;
        const time = rows[from * CALL_WIDTH + COLUMNS.time]!;
        for (next++; isListed && row >= 0 && next < end && rows[next * CALL_WIDTH + COLUMNS.turn] === row;) next++;
        const turn = this.turnOf(part, row, time) ?? (unplaced ??= this.#turn(undefined, 0, 0));
        if (!turn.part) turn.time ??= time || undefined;
        add(turn, range, from, next);
      }
    });

    const others = [...(unplaced ? [unplaced] : []), ...this.#trimmed].filter(({ usage }) => hasFigures(usage));
    let lacksCalls: boolean | undefined;
    const storedCalls = (turn: TurnRow): number => this.column(turn, TURN_COLUMNS.calls) ?? 0;
    // A fork begins with its parent's turns, whose calls are credited to the parent.
    const isOwn = (turn: TurnRow): boolean => {
      if (hasFigures(turn.usage)) return true;
      if ((turn.time ?? Infinity) < (stored.created ?? 0) && stored.label.parentId !== undefined) return false;
      if (storedCalls(turn) === 0) return true;
      return !(lacksCalls ??= stored.session.usage.calls < listed.reduce((sum, one) => sum + storedCalls(one), 0));
    };
    return others.concat(listed.filter(isOwn));
  }

  #list(part: Part): void {
    const { listed } = this;
    const own: TurnRow[] = [];
    for (const [first, end] = this.#rowsOf(part); first + own.length < end;) {
      const turn = this.#turn(part, first + own.length, listed.length + 1);
      // A file that a session goes on in can begin in the middle of a turn.
      const goesOn =
        own.length === 0 && listed.length > 0 && this.column(turn, TURN_COLUMNS.origin) === OPENINGS.noPrompt;
      if (!goesOn) listed.push(turn);
      own.push(listed.at(-1)!);
    }
    this.#byRow.set(part, own);
  }

  #findTrimmed(): TurnRow[] {
    const start = this.listed[0]?.time ?? Infinity;
    const byTime = new Map<number, TurnRow>();
    for (const part of this.stored.copies.filter((other) => !this.isListed(other) && !other.ref.isNative)) {
      const [first, end] = this.#rowsOf(part);
      for (let row = first; row < end; row++) {
        const turn = this.#turn(part, row, 0);
        if ((turn.time ?? Infinity) < start) byTime.set(turn.time!, turn);
      }
    }
    return [...byTime.values()];
  }

  #rowsOf(part: Part): [first: number, end: number] {
    const table = part.tables.turns;
    this.#tables.set(part, table);
    return [part.session.firstTurn, nextSessionOf(part)?.firstTurn ?? table.length / TURN_WIDTH];
  }

  #turn(part: Part | undefined, row: number, number: number): TurnRow {
    const table = part && this.#tables.get(part);
    const at = row * TURN_WIDTH;
    return {
      turns: this,
      part,
      row,
      number,
      conversation: (number > 0 && table?.[at + TURN_COLUMNS.conversation]) || 1,
      isHeartbeat: table?.[at + TURN_COLUMNS.origin] === HEARTBEAT,
      time: table?.[at + TURN_COLUMNS.time] || undefined,
      durationMs: table?.[at + TURN_COLUMNS.durationMs] ?? 0,
      usage: emptyTotals(),
    };
  }

  /** The last that began at or before this time. */
  #turnAt(time: number): TurnRow | undefined {
    const dated = (this.#dated ??= [...this.#trimmed, ...this.listed]
      .filter((turn) => turn.time !== undefined)
      .sort((a, b) => a.time! - b.time!));
    let [low, high] = [0, dated.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (dated[middle]!.time! <= time) low = middle + 1;
      else high = middle;
    }
    return dated[low - 1];
  }
}

/** Its calls from before the session's first turn are then a turn with no prompt. */
function beginsInNativeLog(copies: Copies): boolean {
  if (!copies.some(({ ref }) => ref.isNative)) return false;
  const [own] = copies;
  const start = own.tables.turns[own.session.firstTurn * TURN_WIDTH + TURN_COLUMNS.time] ?? Infinity;
  return copies.some(
    ({ ref, session }) => ref.isNative && unpackSums(session.sums).some(({ first }) => first <= start),
  );
}
