// The reports as the library offers them: each reads the store that its query names, and gives plain data.
import type { SearchHit, SearchOptions } from '../search/options.js';
import { searchSnapshot } from '../search/search.js';
import { Store } from '../store/store.js';
import { reportCheck, type CheckReport } from './check/check.js';
import type { Query } from './query.js';
import { reportSessions, type SessionsOptions, type SessionsReport } from './sessions.js';
import { reportTools, type ToolOptions, type ToolReport } from './tools/tools.js';
import { reportUsage, type UsageOptions, type UsageReport } from './usage/usage.js';

export type { SearchHit, SearchOptions, SearchRole } from '../search/options.js';
export type { CheckReport } from './check/check.js';
export type { Finding, FindingCode } from './check/findings.js';
export type { Price, Prices } from './usage/prices.js';
export type { Coverage, Query } from './query.js';
export type { SessionOrder, SessionsOptions, SessionsReport } from './sessions.js';
export type { ToolFailure, ToolFigures, ToolOptions, ToolReport, ToolRow } from './tools/tools.js';
export type { Dimension } from './usage/dimensions.js';
export type { UnpricedModel, UsageFigures, UsageOptions, UsageReport, UsageRow } from './usage/usage.js';

/** Sessions, newest first. */
export async function listSessions(query: Query & SessionsOptions = {}): Promise<SessionsReport> {
  return reportSessions(await new Store(query).read(), query);
}

/** Tokens and cost, with each model call counted once. */
export async function usageReport(query: Query & UsageOptions = {}): Promise<UsageReport> {
  return reportUsage(await new Store(query).read(), query);
}

/** The places where the words stand, as they are found, newest session first. */
export async function* search(words: string, query: Query & SearchOptions = {}): AsyncGenerator<SearchHit> {
  yield* searchSnapshot(await new Store(query).read(), words, query);
}

/** How often each tool ran and failed, how long it took and how much it said. */
export async function toolReport(query: Query & ToolOptions = {}): Promise<ToolReport> {
  return reportTools(await new Store(query).read(), query);
}

/** What is damaged or out of place in the transcripts. */
export async function checkReport(query: Query = {}): Promise<CheckReport> {
  return reportCheck(await new Store(query).read(), query);
}
