// How `tail` shows events: as they are when piped, and on a terminal with each session's name and running cost.
import type { TranscriptEvent } from '../../transforms/events.js';
import { defined } from '../../transforms/json-fields.js';
import type { TailRun } from '../live/tail/tail-run.js';
import { formatCompact, formatCost, plural } from '../render/figures.js';
import { paint } from '../render/text/screen.js';
import { readSession } from '../store/sessions/read-session.js';
import type { StoredSession } from '../store/sessions/stored-session.js';
import type { Values } from './command.js';
import { openEventOutput, type eventFlags } from './event-output.js';
import { screenOf, streamFormat } from './format.js';
import { print } from './output.js';

const HISTORY_MESSAGES = 6;

export interface LiveOutput {
  isText: boolean;
  imageData: boolean;
  /** The last few messages of a session. */
  showHistory(session: StoredSession): Promise<void>;
  write(events: TranscriptEvent[], run: TailRun): Promise<void>;
  finish(): Promise<void>;
}

export async function openLiveOutput(values: Values<typeof eventFlags>): Promise<LiveOutput> {
  const output = await openEventOutput(values, streamFormat());
  const screen = screenOf(values);
  const isText = output.format === 'text';
  /** An entry appended while the history was read comes both ways. */
  const shown = new Set<string | undefined>();
  let current: string | undefined;

  async function show(event: TranscriptEvent): Promise<void> {
    const { type, sessionId, cwd } = event;
    if (sessionId !== current && current !== undefined) await print('\n');
    if (sessionId !== current && type !== 'session') await output.write([defined({ type: 'session', sessionId, cwd })]);
    current = sessionId;
    await output.write([event]);
  }

  async function showCost(run: TailRun): Promise<void> {
    const usage = run.summaries(current)[0]?.usage;
    if (!usage) return;
    const figures = [formatCost(usage), plural(usage.calls, 'call'), `${formatCompact(usage.totalTokens)} tokens`];
    await print(`${paint(screen, 'dim', `  Σ ${figures.join(' · ')}`)}\n`);
  }

  return {
    isText,
    imageData: output.imageData,
    async showHistory(session) {
      for (const event of await lastMessages(session)) {
        await show(event);
        if (event.id !== undefined) shown.add(`${event.sessionId} ${event.id}`);
      }
    },
    async write(events, run) {
      if (!isText) return output.write(events);
      for (const event of events) if (!shown.has(`${event.sessionId} ${event.id}`)) await show(event);
      if (endsStep(events)) await showCost(run);
    },
    finish: () => output.finish(),
  };
}

/** The cost is shown after a reply or a tool's result, but not between a call and its result. */
function endsStep(events: TranscriptEvent[]): boolean {
  const last = events.findLast(({ type }) => type === 'message' || type === 'tool_result');
  if (last?.type !== 'message') return last !== undefined;
  return last.role === 'assistant' && last.blocks.every(({ type }) => type !== 'tool_use');
}

/** With the session's summary after them. */
async function lastMessages(session: StoredSession): Promise<TranscriptEvent[]> {
  let events: TranscriptEvent[] = [];
  for await (const batch of readSession(session, 'branch')) {
    events = events.concat(batch);
    const first = events.filter(({ type }) => type === 'message').at(-HISTORY_MESSAGES);
    if (first) events = events.slice(events.indexOf(first));
  }
  return events;
}
