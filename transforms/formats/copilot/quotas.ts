// The plan's quotas, which the record of a model call can carry.
import type { FormatContext, LazyEvent } from '../../index.js';

const QUOTA = {
  isUnlimitedEntitlement: 'flag',
  entitlementRequests: 'number',
  usedRequests: 'number',
  resetDate: 'time',
} as const;

/** By the counts, since releases disagree on whether `remainingPercentage` runs to 1 or to 100. */
export function limitsIn(snapshots: unknown, timestamp: number | undefined, context: FormatContext): LazyEvent[] {
  const byName = context.parse(snapshots);
  return Object.entries(typeof byName === 'object' ? { ...byName } : {}).flatMap(([name, stored]): LazyEvent[] => {
    const quota = context.project(QUOTA, stored);
    const { entitlementRequests: allowed = 0, usedRequests: used, resetDate } = quota;
    if (quota.isUnlimitedEntitlement || allowed <= 0 || used === undefined) return [];
    const resetsAt = resetDate === undefined ? undefined : new Date(resetDate).toISOString();
    return [{ type: 'limit', timestamp, name, usedPercent: Math.round((used / allowed) * 10_000) / 100, resetsAt }];
  });
}
