// How `tail` shows events: as they are when piped, and on a terminal with each session's name and running cost.
import type { TranscriptEvent } from '../../../transforms/events.js';
import { defined } from '../../../transforms/json-fields.js';
import { isPrompt } from '../../../transforms/rules/turns.js';
import type { TailRun } from '../../live/tail/tail-run.js';
import { formatCompact } from '../../render/figures.js';
import { describeCalls, formatSpend } from '../../render/spend.js';
import { paint } from '../../render/text/screen.js';
import type { ViewEvent } from '../../render/view.js';
import { readSession } from '../../store/sessions/read-session.js';
import type { StoredSession } from '../../store/sessions/stored-session.js';
import type { Store } from '../../store/store.js';
import type { Values } from '../command.js';
import { estimateOptionsOf, type priceFlags } from '../flags/estimate.js';
import { openEventOutput, type eventFlags } from './events.js';
import { screenOf, streamFormat } from '../flags/format.js';
import { print } from './streams.js';
import { RunningEstimate, type Origin } from './running-estimate.js';
import { SessionNames } from './session-names.js';

const HISTORY_MESSAGES = 6;

export interface LiveOutput {
  isText: boolean;
  imageData: boolean;
  /** The last few messages of a session. */
  showHistory(session: StoredSession, conversation?: number): Promise<void>;
  write(events: TranscriptEvent[], run: TailRun): Promise<void>;
  finish(): Promise<void>;
}

export async function openLiveOutput(
  values: Values<typeof eventFlags & typeof priceFlags>,
  store: Store,
): Promise<LiveOutput> {
  const output = await openEventOutput(values, streamFormat(), { isLive: true });
  const screen = screenOf(values);
  const isText = output.format === 'text';
  /** An entry appended while the history was read comes both ways. */
  const shown = new Set<string | undefined>();
  const [names, estimate] = [new SessionNames(store), new RunningEstimate(await estimateOptionsOf(values, true))];
  let current: string | undefined;
  let currentTitle: string | undefined;

  async function show(event: TranscriptEvent, origin?: Origin): Promise<void> {
    const { type, sessionId, cwd } = event;
    const { title, agent } = await names.of(event);
    if (sessionId !== current || (title !== currentTitle && isPrompt(event))) {
      const header: ViewEvent = defined({ type: 'session', sessionId, cwd, title, agent });
      await output.write([header]);
      [current, currentTitle] = [sessionId, title];
    }
    await estimate.follow([event], origin);
    if (type !== 'session') await output.write([event]);
  }

  async function showCost(run: TailRun): Promise<void> {
    const totals = run.summaries(current)[0]?.usage;
    if (!totals) return;
    // A price depends on each call's size and tier. A tail keeps only totals, so the store is asked for the calls.
    const stored = totals.unpricedCalls > 0 ? await names.reread(current) : undefined;
    const usage = stored ? await estimate.figuresOf({ stored }) : totals;
    const figures = [formatSpend(usage), describeCalls(usage), `${formatCompact(usage.totalTokens)} tokens`];
    await print(`${paint(screen, 'dim', `  Σ ${figures.join(' · ')}`)}\n`);
  }

  return {
    isText,
    imageData: output.imageData,
    async showHistory(session, conversation) {
      for (const event of await lastMessages(session, conversation)) {
        await show(event, { stored: session, conversation });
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
async function lastMessages(session: StoredSession, conversation: number | undefined): Promise<TranscriptEvent[]> {
  let events: TranscriptEvent[] = [];
  for await (const batch of readSession(session, 'branch', { slice: { conversation } })) {
    for (const event of batch) event.sessionId = session.session.id;
    events = events.concat(batch);
    const first = events.filter(({ type }) => type === 'message').at(-HISTORY_MESSAGES);
    if (first) events = events.slice(events.indexOf(first));
  }
  return events;
}
