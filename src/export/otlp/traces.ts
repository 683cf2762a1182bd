// A session's spans, turn by turn. Their ids are those of the rows that `export` writes.
import { addTo } from '../../../transforms/group-by.js';
import { detailsOf } from '../../reports/turns/turn-details.js';
import { KINDS } from '../../scan/tables/call-rows.js';
import { TOOL_COLUMNS } from '../../scan/tables/columns.js';
import type { TurnRow } from '../../store/ownership/turns.js';
import { idOf } from '../tables/ids.js';
import type { SelectedCall, SelectedSession } from '../tables/selection.js';
import { describeCall, describeToolCall, describeTurn, type Description } from './conventions.js';
import type { Attributes, Span } from './span.js';

const SPAN_ID_LENGTH = 16;

export interface SessionSpan extends Span {
  /** What `since` goes by, as in the reports. 0 where the log has none. */
  time: number;
  /** Differs where the logs have come to say something else of the span. A price list changes nothing in it. */
  revision: string;
  /** What its content is found by: a turn, a reply's time or a tool call's identity. */
  subject: { turn: TurnRow } | { reply: number } | { tool: number } | undefined;
}

interface Step extends Pick<SessionSpan, 'time' | 'revision' | 'subject'> {
  id: string;
  description: Description;
  /** Undefined for a reply that began when the step before it ended. */
  start: number | undefined;
  end: number;
}

interface SpanOptions {
  resource: Attributes;
  /** For the turns that have no selected call or tool call. */
  passes: (turn: TurnRow) => boolean;
  holdsRunning: boolean;
}

/** In the order in which they ended, each turn's own span after its steps, so that a log which grows only adds to the end. */
export function spansOf(session: SelectedSession, options: SpanOptions): { spans: SessionSpan[]; isHeld: boolean } {
  const steps = stepsByTurn(session, session.turns.filter(options.passes));
  const turns = [...steps.keys()].sort((a, b) => (a?.number ?? 0) - (b?.number ?? 0));
  const last = turns.at(-1);
  const isHeld = options.holdsRunning && last !== undefined && detailsOf(last).turn.isRunning === true;
  if (isHeld) turns.pop();
  return { spans: turns.flatMap((turn) => traceOf(session, turn, steps.get(turn)!, options.resource)), isHeld };
}

function stepsByTurn(session: SelectedSession, passing: TurnRow[]): Map<TurnRow | undefined, Step[]> {
  const steps = new Map<TurnRow | undefined, Step[]>(passing.map((turn) => [turn, []]));
  for (const selected of session.calls()) {
    const { time = 0, kind, totalTokens } = selected.call;
    const isReply = kind === KINDS.call || kind === KINDS.unmetered;
    const id = idOf(selected.key);
    addTo(steps, selected.turn, {
      id,
      description: describeCall(selected, id),
      time,
      start: requestTimeOf(selected) ?? (isReply ? undefined : time),
      end: time,
      revision: `${totalTokens} ${selected.figures.cost}`,
      subject: isReply ? { reply: time } : undefined,
    });
  }
  for (const selected of session.toolCalls()) {
    const { cells } = selected;
    const [id, time] = [idOf(selected.key), cells[TOOL_COLUMNS.time]!];
    addTo(steps, selected.turn, {
      id,
      description: describeToolCall(selected, id),
      time,
      start: time,
      end: time && time + Math.max(0, cells[TOOL_COLUMNS.durationMs]!),
      revision: String(cells[TOOL_COLUMNS.outcome]),
      subject: { tool: cells[TOOL_COLUMNS.identity]! },
    });
  }
  return steps;
}

/** Where the log has it. In most apps, a reply's own time is only that of its first block. */
function requestTimeOf({
  session: { stored },
  range,
  call: { time = 0, callTime = time },
}: SelectedCall): number | undefined {
  const { app } = stored.copies[stored.usage.ranges.indexOf(range)]!.transcript;
  return callTime < time && app.datesRepliesByRequest ? callTime : undefined;
}

/** Tool calls that no turn holds are a trace too. */
function traceOf(
  session: SelectedSession,
  row: TurnRow | undefined,
  steps: Step[],
  resource: Attributes,
): SessionSpan[] {
  const { stored, ids } = session;
  const turn = row && detailsOf(row).turn;
  const traceId = row ? ids.ofTurn(row) : idOf(`tools ${stored.label.id}`);
  const rootId = traceId.slice(0, SPAN_ID_LENGTH);
  steps.sort((a, b) => a.end - b.end);
  // A span must have a time, so one that has none takes the nearest that is known.
  const began = row?.time ?? steps.find(({ time }) => time > 0)?.time ?? stored.created ?? 0;

  let previousEnd = began;
  const children = steps.map(({ id, description, time, revision, subject, ...step }): SessionSpan => {
    const end = step.end || began;
    const start = Math.min(step.start || previousEnd, end);
    previousEnd = end;
    const spanId = id.slice(0, SPAN_ID_LENGTH);
    return { traceId, spanId, parentId: rootId, ...description, start, end, resource, time, revision, subject };
  });

  const end = Math.max(began + (turn?.durationMs ?? 0), previousEnd);
  const root: SessionSpan = {
    traceId,
    spanId: rootId,
    parentId: undefined,
    ...describeTurn(session, turn, row?.isHeartbeat === true),
    start: children.reduce((earliest, { start }) => Math.min(earliest, start), began),
    end,
    resource,
    // Its end, so that it is sent whenever one of its steps is.
    time: end,
    revision: turn?.outcome ?? '',
    subject: row && { turn: row },
  };
  return [...children, root];
}
