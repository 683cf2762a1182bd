// Whole turns that gave nothing: those that failed again, and scheduled ones that had nothing to do.
import { isReadingTool, isShellTool } from '../../../transforms/formats/tool-actions.js';
import { groupBy } from '../../../transforms/group-by.js';
import { FAILING_TURNS, showsHealth } from '../../../transforms/rules/alerts.js';
import { TURN_COLUMNS } from '../../scan/tables/columns.js';
import { threadOf } from '../alerts/thread.js';
import type { PlacedTurn } from '../turns/turn-details.js';
import { chargeWhole, jobOf, type WasteRule } from './charge.js';

/** One quiet run says nothing of a schedule. */
const MIN_IDLE_RUNS = 2;

/** The first failure in a row could not be foreseen, and may have come after good work. */
export const failures: WasteRule = (turns, calls) => {
  const inARow = new Map<string, number>();
  return turns.flatMap((placed) => {
    if (placed.turn.outcome !== 'error') {
      if (inARow.size > 0 && showsHealth(placed.turn)) inARow.delete(threadOf(placed.stored));
      return [];
    }
    const thread = threadOf(placed.stored);
    const count = (inARow.get(thread) ?? 0) + 1;
    inARow.set(thread, count);
    return count < FAILING_TURNS ? [] : calls.ofTurn(placed).map((call) => chargeWhole('failing', thread, call));
  });
};

export const idleRuns: WasteRule = (turns, calls) =>
  [...groupBy(turns.filter(didNothing), (placed) => [jobOf(placed)])].flatMap(([job, runs]) =>
    job === undefined || runs.length < MIN_IDLE_RUNS
      ? []
      : runs.flatMap((run) =>
          calls.ofTurn(run).map((call) => chargeWhole(run.row.isHeartbeat ? 'heartbeat' : 'cron', job, call)),
        ),
  );

/** A heartbeat runs commands to check on things. A cron job's command may be the work itself, such as a backup. */
function didNothing({ row, turn }: PlacedTurn): boolean {
  return (
    turn.outcome === 'done' &&
    row.turns.column(row, TURN_COLUMNS.isSilent) === 1 &&
    turn.tools.every(({ name }) => isReadingTool(name) || (row.isHeartbeat && isShellTool(name)))
  );
}
