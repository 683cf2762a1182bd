export * from '../transforms/index.js';
export { readEvents } from './sources/read.js';

export type { Input, ReadOptions } from './sources/read.js';
export type { Source } from './sources/source.js';
