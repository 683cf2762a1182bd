export * from '../transforms/index.js';
export * from './reports/index.js';
export { readEvents } from './read/read-events.js';
export { tailEvents, tailSessions } from './live/tail/tail.js';
export { OpenClawAdapter } from './adapter/openclaw-adapter.js';
export { archive } from './archive/archive.js';
export { exportTable } from './export/export.js';
export { exportOtlp } from './export/otlp/export-otlp.js';
export { registerApp } from './apps/registry.js';
export { createAdapters, detectAdapters, registerAdapter } from './adapter/registry.js';

export type { Adapter, Capabilities, MessageOptions, WatchOptions } from './adapter/adapter.js';
export type { ConversationMessage } from './store/sessions/read-session.js';
export type { Session } from './store/sessions/session.js';
export type { Filters } from './store/filters.js';
export type { Watch, WatchEvent } from './live/watch/subscription.js';
export type { TailOptions } from './live/tail/tail-run.js';
export type { Tail } from './live/tail/tail.js';
export type { StoreSelection } from './live/tail/targets.js';
export type { ArchiveOptions, ArchiveResult } from './archive/archive.js';
export type { ExportOptions, ExportResult } from './export/export.js';
export type { OtlpOptions, OtlpResult } from './export/otlp/export-otlp.js';
export type { Gap, Problem } from './sources/problems.js';
export type { AdapterFactory } from './adapter/registry.js';
export type {
  App,
  FileFacts,
  Listing,
  SessionInfo,
  SessionKind,
  SourceFacts,
  TranscriptFacts,
  WasteKind,
} from './apps/app.js';
export type { StoreOptions } from './store/store.js';
export type { Input, ReadOptions } from './read/read-events.js';
export type { ReadFile, Source, SourceOptions, SourceReader, SourceStep } from './sources/source.js';
export type { Database, Databases } from './sources/sqlite/database.js';
