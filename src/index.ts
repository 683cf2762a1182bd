export * from '../transforms/index.js';
export * from './reports/index.js';
export { readEvents } from './sources/read.js';
export { OpenClawAdapter } from './store/openclaw-adapter.js';
export { createAdapters, detectAdapters, registerAdapter } from './store/registry.js';

export type { Adapter, Capabilities, MessageOptions } from './store/adapter.js';
export type { ConversationMessage } from './store/conversation.js';
export type { Session } from './store/describe.js';
export type { Filters } from './store/filters.js';
export type { Problem } from './store/problems.js';
export type { AdapterFactory } from './store/registry.js';
export type { SessionKind } from './store/session-key.js';
export type { StoreOptions } from './store/store.js';
export type { Input, ReadOptions } from './sources/read.js';
export type { Source } from './sources/source.js';
