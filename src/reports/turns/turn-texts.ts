// The words of the turns that are shown.
import { describeRepeated } from '../../../transforms/rules/repeated-calls.js';
import { readTime } from '../../../transforms/rules/time.js';
import { describePrompt } from '../../../transforms/rules/turn-tracker.js';
import { isPrompt } from '../../../transforms/rules/turns.js';
import { OPENINGS, TURN_COLUMNS, TURN_WIDTH } from '../../scan/tables/columns.js';
import type { SourceTables } from '../../scan/tables/source-tables.js';
import type { Problem } from '../../sources/problems.js';
import { promptKey, replay, wantCall, type OnMatch, type Wanted } from '../../store/replay.js';
import type { PlacedTurn } from './turn-details.js';

/** Fills them in. Returns the sources that could not be read. */
export function readTurnTexts(turns: PlacedTurn[]): Promise<Problem[]> {
  const known = new Map<SourceTables, number[]>();
  const beforeIn = (tables: SourceTables) => known.get(tables) ?? known.set(tables, promptsBefore(tables)).get(tables)!;
  return replay(turns.flatMap((placed) => [...wantPrompt(placed, beforeIn), ...wantRepeated(placed)]));
}

/** For each row of its table of turns, how many prompts stand before it on its line. */
function promptsBefore({ turns }: SourceTables): number[] {
  const counts: number[] = [];
  for (let at = 0, before = 0; at < turns.length; at += TURN_WIDTH) {
    if (turns[at + TURN_COLUMNS.line] !== turns[at - TURN_WIDTH + TURN_COLUMNS.line]) before = 0;
    counts.push(before);
    if (turns[at + TURN_COLUMNS.origin] !== OPENINGS.noPrompt) before++;
  }
  return counts;
}

function wantPrompt({ row, time, turn }: PlacedTurn, beforeIn: typeof promptsBefore): Wanted[] {
  if (!row.part || row.turns.column(row, TURN_COLUMNS.origin) === OPENINGS.noPrompt) return [];
  const from = row.turns.column(row, TURN_COLUMNS.line)!;
  const key = promptKey(from, beforeIn(row.part.tables)[row.row]!);
  const take: OnMatch = (event) => {
    if (!isPrompt(event) || readTime(event.timestamp) !== time) return key;
    const described = describePrompt(event);
    Object.assign(turn, described, { origin: turn.origin ?? described.origin });
    return undefined;
  };
  return [{ part: row.part, from, key, begin: () => take }];
}

function wantRepeated({ repeatedCall, turn }: PlacedTurn): Wanted[] {
  if (!repeatedCall) return [];
  return [wantCall(repeatedCall, false, ({ name, input }) => (turn.repeated!.input = describeRepeated(name, input)))];
}
