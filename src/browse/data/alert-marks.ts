// The alerts of each session, worked out again only where a change can have altered them.
import { isDeepStrictEqual } from 'node:util';
import type { Alert, AlertsOptions } from '../../reports/alerts/alerts.js';
import { threadOf } from '../../reports/alerts/thread.js';
import { groupBy } from '../../../transforms/group-by.js';
import { newestFirst, type StoredSession } from '../../store/sessions/stored-session.js';
import type { Snapshot } from '../../store/store.js';

/** Alerts hold all the turns of a session. */
const MAX_MESSAGES = 25_000;

export class AlertMarks {
  readonly #alerts = new Map<string, Alert[] | undefined>();
  /** The sessions of a thread are reported together. */
  #threads = new Map<string | undefined, StoredSession[]>();
  #due = new Set<StoredSession[]>();

  of(id: string): Alert[] {
    return this.#alerts.get(id) ?? [];
  }

  /** Call with each snapshot. */
  note({ sessions, revised }: Snapshot): void {
    if (!revised) {
      this.#threads = groupBy(sessions, (stored) => [threadOf(stored)]);
      this.#due = new Set(this.#threads.values());
    }
    for (const stored of revised ?? []) {
      const thread = this.#threads.get(threadOf(stored))!;
      thread[thread.findIndex(({ rank }) => rank === stored.rank)] = stored;
      this.#due.add(thread);
    }
  }

  /** Returns the ids of the sessions whose alerts have changed. */
  async update(snapshot: Snapshot, options: AlertsOptions): Promise<string[]> {
    const due = [...this.#due].flat().sort(newestFirst);
    this.#due.clear();
    const sessions = due.filter(({ session }) => session.messages <= MAX_MESSAGES);
    const { reportAlerts } = await import('../../reports/alerts/alerts.js');
    const { alerts } = await reportAlerts({ ...snapshot, sessions }, options);
    const found = groupBy(alerts, ({ sessionId }) => [sessionId!]);
    const changed = due
      .map(({ session }) => session.id)
      .filter((id) => !isDeepStrictEqual(found.get(id), this.#alerts.get(id)));
    for (const id of changed) this.#alerts.set(id, found.get(id));
    return changed;
  }
}
