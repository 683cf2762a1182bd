// The words of the turns that are shown.
import { describeRepeated } from '../../../transforms/rules/repeated-calls.js';
import { readTime } from '../../../transforms/rules/time.js';
import { describePrompt } from '../../../transforms/rules/turn-tracker.js';
import { isPrompt } from '../../../transforms/rules/turns.js';
import { OPENINGS, TURN_COLUMNS } from '../../scan/columns.js';
import type { Problem } from '../../sources/problems.js';
import { replay, wantCall, type Wanted } from '../../store/replay.js';
import type { PlacedTurn } from './turn-details.js';

/** Fills them in. Returns the sources that could not be read. */
export function readTurnTexts(turns: PlacedTurn[]): Promise<Problem[]> {
  return replay(turns.flatMap((placed) => [...wantPrompt(placed), ...wantRepeated(placed)]));
}

function wantPrompt({ row, time, turn }: PlacedTurn): Wanted[] {
  if (!row.part || row.turns.column(row, TURN_COLUMNS.origin) === OPENINGS.noPrompt) return [];
  const take: Wanted['take'] = (event) => {
    if (!isPrompt(event) || readTime(event.timestamp) !== time) return false;
    const described = describePrompt(event);
    Object.assign(turn, described, { origin: turn.origin ?? described.origin });
    return true;
  };
  return [{ part: row.part, from: row.turns.column(row, TURN_COLUMNS.line)!, take }];
}

function wantRepeated({ repeatedCall, turn }: PlacedTurn): Wanted[] {
  if (!repeatedCall) return [];
  return [wantCall(repeatedCall, false, ({ name, input }) => (turn.repeated!.input = describeRepeated(name, input)))];
}
