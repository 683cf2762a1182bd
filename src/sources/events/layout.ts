import type { Source } from '../source.js';

export const EVENTS = 'events';

/** One session of the events that clawparse printed. Its `path` is the file in which it begins. */
export interface EventsSource extends Source {
  /** Each stretch of it, as a file and a place among that file's sessions. */
  parts: [path: string, place: number][];
}
