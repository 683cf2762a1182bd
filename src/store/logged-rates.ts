// An app's running total prices a session, not a call. It is shared out by giving each call the rate that it implies.
import { familyOf } from '../../transforms/rules/model-ids.js';
import type { Log } from '../parts/logs.js';

/** A sub-agent's calls are in its parent's figure, and a fork may have none yet. Mutates the logs' copies. */
export function addLoggedRates(logs: Log[]): void {
  const ratesOf = ({ copies }: Log) => copies.find(({ session }) => session.loggedRates)?.session.loggedRates;
  const byId = new Map<string | undefined, Log>(logs.filter(ratesOf).map((log) => [log.id, log]));
  for (const log of byId.size > 0 ? logs : []) {
    const parent = byId.get(log.parentId);
    const rates = ratesOf(log) ?? (parent && ratesOf(parent));
    if (!rates) continue;
    for (const part of log.copies) {
      part.models = part.tables.models.map((name) => {
        const family = familyOf(name.model ?? '');
        return Object.hasOwn(rates, family) ? { ...name, loggedRate: rates[family] } : name;
      });
    }
  }
}
