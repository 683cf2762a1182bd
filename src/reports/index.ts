// The reports as the library offers them: each reads the store that its query names, and gives plain data.
import type { SearchHit, SearchOptions } from '../search/options.js';
import { searchSnapshot } from '../search/search.js';

import { resolveAlsoDeleted, resolveNames, resolveToSessions, selectOne, withHeartbeats } from '../store/select.js';
import { Store, type Snapshot, type StoreOptions } from '../store/store.js';
import { reportActivity, type ActivityOptions, type ActivityReport } from './activity.js';
import { reportAlerts, type AlertsOptions, type AlertsReport } from './alerts/alerts.js';
import { reportCheck, type CheckReport } from './check/check.js';
import { reportExplain, type ExplainOptions, type Explanation } from './explain/explain.js';
import type { Forgotten } from './forget.js';
import { limitsLocation, reportLimits, type LimitsReport } from './limits.js';
import type { PriceOptions, PriceReport } from './prices.js';
import type { Query } from './query.js';
import { reportReview, type Review, type ReviewOptions } from './review/review.js';
import { reportSessions, type SessionsOptions, type SessionsReport } from './sessions.js';
import { reportTools, type ToolOptions, type ToolReport } from './tools/tools.js';
import { reportTurns, type TurnsOptions, type TurnsReport } from './turns/turns.js';
import { estimatorFor } from './usage/call-figures.js';
import { reportUsage, type UsageOptions, type UsageReport } from './usage/usage.js';

export type { SearchHit, SearchOptions, SearchRole } from '../search/options.js';
export type { ActivityItem, ActivityOptions, ActivityReport, SessionActivity } from './activity.js';
export type { Alert, AlertsOptions, AlertsReport } from './alerts/alerts.js';
export type { Budget } from './alerts/budget.js';
export type { CacheMiss, CostlyOutput } from './explain/causes.js';
export type { ContextPoint, ExplainOptions, Explanation, KindCost } from './explain/explain.js';
export type { Forgotten } from './forget.js';
export type { Limit, LimitsReport } from './limits.js';
export type { Change, Changes } from './review/changes.js';
export type { Review, ReviewOptions } from './review/review.js';
export type { Savings, Waste } from './review/waste.js';
export type { Turn } from './turns/turn-details.js';
export type { TurnOrder } from './turns/ranking.js';
export type { TurnsOptions, TurnsReport } from './turns/turns.js';
export type { CheckReport } from './check/check.js';
export type { Finding, FindingCode } from './check/findings.js';
export type { UnknownRecords } from './check/unknown-records.js';
export type { Price, Prices } from '../prices/estimator.js';
export type { PriceUpdate, PriceUpdateOptions } from '../prices/update.js';
export type { PriceOptions, PriceReport, PriceRow } from './prices.js';
export type { Coverage, Query } from './query.js';
export type { ListedSession, SessionOrder, SessionsOptions, SessionsReport } from './sessions.js';
export type { ToolFailure } from './tools/failures.js';
export type { ToolFigures, ToolOptions, ToolReport, ToolRow } from './tools/tools.js';
export type { Dimension } from './usage/dimensions.js';
export type { UnpricedModel, UsageFigures, UsageOptions, UsageReport, UsageRow } from './usage/usage.js';

export { updatePrices } from '../prices/update.js';

/** Sessions, newest first. */
export async function listSessions(query: Query & SessionsOptions = {}): Promise<SessionsReport> {
  const snapshot = await new Store(query).read();
  const options = withHeartbeats(snapshot.sessions, resolveAlsoDeleted(snapshot, query, resolveNames));
  return reportSessions(snapshot, options, await estimatorFor(snapshot.sessions, query, snapshot));
}

/** Tokens and cost, with each model call counted once. */
export async function usageReport(query: Query & UsageOptions = {}): Promise<UsageReport> {
  return reportUsage(...(await open(query, resolveNames)));
}

/** The models in use, with their rates and where those came from. */
export async function priceReport(query: Query & PriceOptions = {}): Promise<PriceReport> {
  // The price table loads only for those who need it.
  return (await import('./prices.js')).reportPrices(...(await open(query, resolveNames)));
}

/** The places where the words stand, as they are found, newest session first. */
export async function* search(words: string, query: Query & SearchOptions = {}): AsyncGenerator<SearchHit> {
  const [snapshot, options] = await open(query, resolveToSessions);
  yield* searchSnapshot(snapshot, words, options);
}

/** How often each tool ran and failed, how long it took and how much it said. */
export async function toolReport(query: Query & ToolOptions = {}): Promise<ToolReport> {
  return reportTools(...(await open(query, resolveToSessions)));
}

/** What is damaged or out of place in the transcripts. */
export async function checkReport(query: Query = {}): Promise<CheckReport> {
  return reportCheck(...(await open(query, resolveToSessions)));
}

/** Each prompt with what followed it, newest first. */
export async function listTurns(query: Query & TurnsOptions = {}): Promise<TurnsReport> {
  return reportTurns(...(await open(query, resolveNames)));
}

/** Why a session, or the conversation `ID@N`, cost what it did. Throws if the id names none. */
export async function explain(id: string, query: StoreOptions & ExplainOptions = {}): Promise<Explanation> {
  const snapshot = await new Store(query).read();
  return reportExplain(snapshot, selectOne(snapshot.sessions, id), query);
}

/** The files changed, the commands run and the messages sent; by default, in the last day. */
export async function activityReport(query: Query & ActivityOptions = {}): Promise<ActivityReport> {
  return reportActivity(...(await open(query, resolveNames)));
}

/** Loops, failing agents, jumps in context, cache misses, budgets and limits; by default, in the last day. */
export async function alertReport(query: Query & AlertsOptions = {}): Promise<AlertsReport> {
  return reportAlerts(...(await open(query, resolveNames)));
}

/** How much of each plan's windows is used, as the apps last reported. By default, of every app. */
export async function limitsReport(query: Query = {}): Promise<LimitsReport> {
  const snapshot = await new Store(limitsLocation(query)).read();
  return reportLimits(snapshot, { ...resolveNames(snapshot.sessions, query), app: query.app ?? 'all' });
}

/** What a period cost beside the one before, why, and what could have been saved; by default, the last 7 days. */
export async function reviewReport(query: Query & ReviewOptions = {}): Promise<Review> {
  return reportReview(...(await open(query, resolveNames)));
}

/** Forgets the deleted calls that pass the filters, so that reports no longer have a `deleted` gap for them. */
export async function forget(query: Query = {}): Promise<Forgotten> {
  return (await import('./forget.js')).forgetDeleted(...(await open(query, resolveNames)));
}

async function open<Options extends Query>(query: Options, resolve: typeof resolveNames): Promise<[Snapshot, Options]> {
  const snapshot = await new Store(query).read();
  return [snapshot, resolveAlsoDeleted(snapshot, query, resolve)];
}
