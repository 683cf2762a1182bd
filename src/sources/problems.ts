import { causeOf } from '../disk/errors.js';

/** Something that was found but could not be read whole. */
export interface Problem {
  /**
   * `unreadable` and `damaged` mean that calls may be missing from the totals. `bad-index` costs only keys and
   * labels, and `no-transcript` is a file that only looks like one.
   */
  code: 'unreadable' | 'damaged' | 'bad-index' | 'no-transcript';
  source: string;
  message: string;
}

export function cannotRead(source: string, error: unknown, code: Problem['code'] = 'unreadable'): Problem {
  return { code, source, message: `Cannot be read: ${typeof error === 'string' ? error : causeOf(error)}.` };
}

/** Whether figures read with these problems are exact. */
export function isComplete(problems: Problem[]): boolean {
  return !problems.some(({ code }) => code === 'unreadable' || code === 'damaged');
}
