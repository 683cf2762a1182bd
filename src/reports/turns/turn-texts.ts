// The words of the turns that are shown.
import { describeRepeated } from '../../../transforms/rules/repeated-calls.js';
import { readTime } from '../../../transforms/rules/time.js';
import { describePrompt } from '../../../transforms/rules/turn-tracker.js';
import { isPrompt } from '../../../transforms/rules/turns.js';
import { OPENINGS, TURN_COLUMNS } from '../../scan/columns.js';
import type { Problem } from '../../sources/problems.js';
import type { TurnRow } from '../../store/ownership/turns.js';
import { replay, wantCall, type Take, type Wanted } from '../../store/replay.js';
import type { PlacedTurn } from './turn-details.js';

/** Fills them in. Returns the sources that could not be read. */
export function readTurnTexts(turns: PlacedTurn[]): Promise<Problem[]> {
  return replay(turns.flatMap((placed) => [...wantPrompt(placed), ...wantRepeated(placed)]));
}

function wantPrompt({ row, time, turn }: PlacedTurn): Wanted[] {
  if (!row.part || !hasPrompt(row)) return [];
  const line = row.turns.column(row, TURN_COLUMNS.line)!;
  function begin(): Take {
    let before = promptsBefore(row, line);
    return (event) => {
      if (!isPrompt(event) || event.line !== line || before-- > 0 || readTime(event.timestamp) !== time) return false;
      const described = describePrompt(event);
      Object.assign(turn, described, { origin: turn.origin ?? described.origin });
      return true;
    };
  }
  return [{ part: row.part, from: line, begin }];
}

function hasPrompt(row: TurnRow): boolean {
  return row.turns.column(row, TURN_COLUMNS.origin) !== OPENINGS.noPrompt;
}

/** On its line, which can hold a whole array of entries. */
function promptsBefore(row: TurnRow, line: number): number {
  let count = 0;
  for (const other = { ...row }; other.row-- > 0 && row.turns.column(other, TURN_COLUMNS.line) === line;) {
    count += Number(hasPrompt(other));
  }
  return count;
}

function wantRepeated({ repeatedCall, turn }: PlacedTurn): Wanted[] {
  if (!repeatedCall) return [];
  return [wantCall(repeatedCall, false, ({ name, input }) => (turn.repeated!.input = describeRepeated(name, input)))];
}
