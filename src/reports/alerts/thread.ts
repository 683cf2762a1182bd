import type { StoredSession } from '../../store/sessions/stored-session.js';

/**
 * The same for the sessions that a run of failures can span. Earlier releases of OpenClaw begin a new session at each
 * reset, and every release at each run of a cron job.
 */
export function threadOf({ label: { app, agent, cron, key, id } }: StoredSession): string {
  return JSON.stringify([app, agent, cron ?? key ?? id]);
}
