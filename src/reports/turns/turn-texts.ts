// The words of the turns that are shown.
import { describeRepeated } from '../../../transforms/rules/repeated-calls.js';
import { readTime } from '../../../transforms/rules/time.js';
import { describePrompt } from '../../../transforms/rules/turn-tracker.js';
import { isPrompt } from '../../../transforms/rules/turns.js';
import { OPENINGS, TURN_COLUMNS, TURN_WIDTH } from '../../scan/columns.js';
import type { Digest } from '../../scan/digest.js';
import type { Problem } from '../../sources/problems.js';
import { promptKey, replay, wantCall, type Take, type Wanted } from '../../store/replay.js';
import type { PlacedTurn } from './turn-details.js';

/** Fills them in. Returns the sources that could not be read. */
export function readTurnTexts(turns: PlacedTurn[]): Promise<Problem[]> {
  const keys = new Map<Digest, Wanted['key'][]>();
  const keysOf = (digest: Digest) => keys.get(digest) ?? keys.set(digest, promptKeysOf(digest)).get(digest)!;
  return replay(turns.flatMap((placed) => [...wantPrompt(placed, keysOf), ...wantRepeated(placed)]));
}

/** For each row of its table of turns. */
function promptKeysOf({ turns }: Digest): Wanted['key'][] {
  const keys: Wanted['key'][] = [];
  for (let at = 0, before = 0; at < turns.length; at += TURN_WIDTH) {
    const line = turns[at + TURN_COLUMNS.line]!;
    if (line !== turns[at - TURN_WIDTH + TURN_COLUMNS.line]) before = 0;
    keys.push(promptKey(line, before));
    if (turns[at + TURN_COLUMNS.origin] !== OPENINGS.noPrompt) before++;
  }
  return keys;
}

function wantPrompt({ row, time, turn }: PlacedTurn, keysOf: typeof promptKeysOf): Wanted[] {
  if (!row.part || row.turns.column(row, TURN_COLUMNS.origin) === OPENINGS.noPrompt) return [];
  const key = keysOf(row.part.digest)[row.row]!;
  const take: Take = (event) => {
    if (!isPrompt(event) || readTime(event.timestamp) !== time) return key;
    const described = describePrompt(event);
    Object.assign(turn, described, { origin: turn.origin ?? described.origin });
    return undefined;
  };
  const from = row.turns.column(row, TURN_COLUMNS.line)!;
  return [{ part: row.part, from, key, begin: () => take }];
}

function wantRepeated({ repeatedCall, turn }: PlacedTurn): Wanted[] {
  if (!repeatedCall) return [];
  return [wantCall(repeatedCall, false, ({ name, input }) => (turn.repeated!.input = describeRepeated(name, input)))];
}
