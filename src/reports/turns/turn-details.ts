// Makes whole turns from rows: their tools and context from the other tables, by the rules that `groupTurns` uses.
import type { TurnEvent } from '../../../transforms/events.js';
import { forgetContext, noteContext } from '../../../transforms/rules/cache-misses.js';
import { PROMPT_ORIGINS } from '../../../transforms/rules/prompt.js';
import { isoTime } from '../../../transforms/rules/time.js';
import { TURN_OUTCOMES } from '../../../transforms/rules/turn-codes.js';
import { countTool, extend } from '../../../transforms/rules/turns.js';
import { Call, CALL_WIDTH, COLUMNS, KINDS } from '../../scan/tables/call-rows.js';
import { TOOL_COLUMNS, TOOL_FLAGS, TOOL_OUTCOMES, TOOL_WIDTH, TURN_COLUMNS } from '../../scan/tables/columns.js';
import type { Notes } from '../../scan/tables/source-tables.js';
import { toolRowsOf, type ToolRow } from '../../store/ownership/tool-calls.js';
import type { SessionTurns, TurnRow } from '../../store/ownership/turns.js';
import { countConversations } from '../../store/sessions/conversations.js';
import { textCopiesOf, type Part } from '../../parts/copies.js';
import type { StoredSession } from '../../store/sessions/stored-session.js';
import { roundFigures } from '../usage/call-figures.js';
import type { UsageFigures } from '../usage/usage.js';

type EventFields = 'type' | 'id' | 'parentId' | 'cwd' | 'version' | 'side' | 'parentToolUseId' | 'line' | 'usage';

/** The fields of a `turn` event, and its place in the store. */
export interface Turn extends Omit<TurnEvent, EventFields> {
  sessionId: string;
  app?: string | undefined;
  agent?: string | undefined;
  /** Counts from 1. */
  conversation: number;
  usage: UsageFigures;
  /** It is `unfinished`, nothing has come after it, and its session was written to in the last hour. */
  isRunning?: true | undefined;
  /** A shell command that shows it. */
  command?: string | undefined;
}

/** Its `prompt`, `sender` and `repeated.input` are there only after `readTurnTexts`. */
export interface PlacedTurn {
  stored: StoredSession;
  time: number | undefined;
  turn: Turn;
  row: TurnRow;
  /** A call that `repeated` is of. */
  repeatedCall?: ToolRow;
}

/** A tool can run for a long time with nothing written. After this long, its writer is taken to have died. */
const SILENCE_MS = 3_600_000;

/** For the last turn of a session that was last written to at this time. */
export function mayBeRunning(outcome: Turn['outcome'], updated: number | undefined): true | undefined {
  return (outcome === 'unfinished' && Date.now() - (updated ?? 0) < SILENCE_MS) || undefined;
}

const details = new WeakMap<SessionTurns, SessionDetails>();

export function detailsOf(row: TurnRow): PlacedTurn {
  let session = details.get(row.turns);
  if (!session) details.set(row.turns, (session = new SessionDetails(row.turns)));
  return session.placed(row);
}

/** A session's are worked out together, since each call's context depends on the one before. */
class SessionDetails {
  readonly #turns: SessionTurns;
  readonly #placed = new Map<TurnRow, PlacedTurn>();
  readonly #notes = new Map<Part, Notes>();
  /** Neighbouring rows are nearly always of one turn. */
  #last: PlacedTurn | undefined;

  constructor(turns: SessionTurns) {
    this.#turns = turns;
    const { copies } = turns.stored;
    const isShown = (part: Part): boolean => turns.isListed(part) || part.ref.isNative === true;
    this.#addContexts(copies.filter(isShown));
    this.#addTools(textCopiesOf(copies).filter(isShown));
    // A log whose tool calls are mirrored has them first, so a loop can be there alone.
    this.#addTools(
      copies.filter(({ ref, transcript }) => ref.isNative && transcript.role === 'copy'),
      false,
    );
    // The turns that only a copy holds have all their rows in it.
    for (const part of copies.filter((other) => !isShown(other))) {
      this.#addContexts([part]);
      this.#addTools([part]);
    }
  }

  placed(row: TurnRow): PlacedTurn {
    let placed = this.#placed.get(row);
    if (!placed)
      this.#placed.set(row, (placed = { stored: this.#turns.stored, time: row.time, turn: this.#turnOf(row), row }));
    return placed;
  }

  #turnOf(row: TurnRow): Turn {
    const { part, time, number, conversation, durationMs, usage } = row;
    const column = (at: number): number => this.#turns.column(row, at) ?? 0;
    if (part && !this.#notes.has(part)) this.#notes.set(part, part.tables.notes);
    const notes = part && this.#notes.get(part);
    const { stored, listed } = this.#turns;
    const outcome = part ? TURN_OUTCOMES[column(TURN_COLUMNS.outcome)]! : number > 0 ? 'unfinished' : 'done';
    const isLast =
      row === listed.at(-1) &&
      conversation === countConversations(stored) &&
      stored.copies[0].transcript.role === 'live';
    return {
      sessionId: stored.label.id,
      conversation,
      number,
      timestamp: isoTime(time),
      promptId: notes?.promptIds[row.row] ?? undefined,
      prompt: undefined,
      origin: part && PROMPT_ORIGINS[column(TURN_COLUMNS.origin)],
      sender: undefined,
      outcome,
      isRunning: isLast ? mayBeRunning(outcome, stored.updated) : undefined,
      error: notes?.errors[row.row] ?? undefined,
      durationMs,
      model: part?.tables.names[column(TURN_COLUMNS.model)],
      toolCalls: 0,
      toolErrors: column(TURN_COLUMNS.toolErrors),
      tools: [],
      repeated: undefined,
      usage: roundFigures(usage),
      contextStart: undefined,
      contextEnd: undefined,
      contextPeak: undefined,
      compactions: column(TURN_COLUMNS.compactions),
      cacheMisses: 0,
      missedTokens: 0,
      keepsMissing: undefined,
    };
  }

  /** Undefined for a row that only repeats one of another part's. */
  #ownerOf(part: Part, row: number, time: number): PlacedTurn | undefined {
    const last = this.#last;
    if (last?.row.part === part && last.row.row === row) return last;
    const turn = this.#turns.turnOf(part, row, time);
    const isOwn = turn && (turn.part === part || this.#turns.isListed(part) || part.ref.isNative);
    return isOwn ? (this.#last = this.placed(turn)) : undefined;
  }

  #addContexts(parts: Part[]): void {
    const calls: [rows: Float64Array, row: number, part: Part][] = [];
    for (const part of parts) {
      if (hasOwnContext(part)) continue;
      // A mirrored reply gives way to its log's calls, but a copied call was on this context too.
      const rows = part.replaced || part.ref.isNative ? part.tables.calls : part.tables.original.calls;
      for (let row = part.session.firstCall; row < part.endCall; row++) {
        if (rows[row * CALL_WIDTH + COLUMNS.kind] === KINDS.call) calls.push([rows, row, part]);
      }
    }
    const timeOf = (call: (typeof calls)[number]): number => call[0][call[1] * CALL_WIDTH + COLUMNS.time]!;
    if (parts.some(({ ref }) => ref.isNative)) calls.sort((a, b) => timeOf(a) - timeOf(b));

    const state = { cache: { context: 0, hasCache: false }, missHistory: '' };
    const call = new Call();
    let conversation = 1;
    for (const one of calls) {
      const turn = this.#ownerOf(one[2], one[0][one[1] * CALL_WIDTH + COLUMNS.turn]!, timeOf(one))?.turn;
      if (!turn) continue;
      if (turn.conversation !== conversation) forgetContext(state);
      ({ conversation } = turn);
      noteContext(turn, state, call.read(one[0], one[1]));
    }
  }

  #addTools(parts: Part[], areCounted = true): void {
    // A native log that was forked from another repeats it.
    const native = new Set<number>();
    for (const part of parts) {
      const numbers = toolRowsOf(part);
      const tools = { stored: this.#turns.stored, part, numbers };
      const times = new Map<number, number>();
      let last: PlacedTurn | undefined;
      for (let at = 0; at < numbers.length; at += TOOL_WIDTH) {
        if (numbers[at + TOOL_COLUMNS.flags]! & TOOL_FLAGS.duplicate) continue;
        if (part.ref.isNative && native.size === native.add(numbers[at + TOOL_COLUMNS.identity]!).size) continue;
        const placed = this.#ownerOf(part, numbers[at + TOOL_COLUMNS.turn]!, numbers[at + TOOL_COLUMNS.time]!);
        if (!placed) continue;
        if (placed !== last && times.size > 0) times.clear();
        last = placed;
        const call = { tools, at };
        if (areCounted) addTool(placed, call);
        noteRepeat(placed, call, times);
        const end = numbers[at + TOOL_COLUMNS.time]! + Math.max(0, numbers[at + TOOL_COLUMNS.durationMs]!);
        if (part.ref.isNative) extend(placed.turn, placed.time, end);
      }
    }
  }
}

/** A sub-agent's native log counts for the session, but is not on its context. */
export function hasOwnContext({ ref, session }: Part): boolean {
  return ref.isNative === true && session.facts.openedBy === 'subagent';
}

function addTool({ turn }: PlacedTurn, call: ToolRow): void {
  countTool(turn, nameOf(call));
  if (call.tools.part.ref.isNative) turn.toolErrors += Number(hasFailed(call));
}

/** `times` counts the turn's fingerprints. */
function noteRepeat(placed: PlacedTurn, call: ToolRow, times: Map<number, number>): void {
  const { turn } = placed;
  const fingerprint = call.tools.numbers[call.at + TOOL_COLUMNS.fingerprint]!;
  const count = (times.get(fingerprint) ?? 0) + 1;
  if (fingerprint !== 0) times.set(fingerprint, count);
  if (count <= (turn.repeated?.times ?? 1)) return;
  turn.repeated = { tool: nameOf(call), input: '', times: count, isError: hasFailed(call) };
  placed.repeatedCall = call;
}

function nameOf({ tools: { part, numbers }, at }: ToolRow): string {
  return part.tables.names[numbers[at + TOOL_COLUMNS.tool]!]!;
}

function hasFailed({ tools: { numbers }, at }: ToolRow): boolean {
  return numbers[at + TOOL_COLUMNS.outcome] === TOOL_OUTCOMES.failed;
}
