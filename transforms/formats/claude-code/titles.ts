// A session's name: the last that the user gave it, else the last that Claude Code made up from its conversation.
import type { TranscriptEvent } from '../../events.js';
import type { TitlesState } from './state.js';

/** What `/branch` calls a fork. Its own first prompt says more. */
const BRANCH_NAME = /\(Branch(?: \d+)?\)$/;

export function noTitles(sessionId?: string): TitlesState {
  return { sessionId, changes: 0 };
}

export function noteTitle(
  titles: TitlesState,
  { customTitle, aiTitle }: { customTitle?: string | undefined; aiTitle?: string | undefined },
  hasBegun: boolean,
): void {
  titles.generated = aiTitle ?? titles.generated;
  if (customTitle === undefined || customTitle === titles.carried || BRANCH_NAME.test(customTitle)) return;
  if (!hasBegun) titles.early = customTitle;
  else if (customTitle !== titles.early) [titles.custom, titles.early] = [customTitle, undefined];
}

/** `/clear` and a fork carry the old session's name into the new one, where it would name two. */
export function discardEarlyTitle(titles: TitlesState): void {
  if (titles.early !== undefined) [titles.carried, titles.early] = [titles.early, undefined];
}

export function keepEarlyTitle(titles: TitlesState): void {
  if (titles.early !== undefined) [titles.custom, titles.early] = [titles.early, undefined];
}

/** The event for the name, if it has changed. Claude Code stores it again after most turns. */
export function takeTitle(titles: TitlesState): TranscriptEvent | undefined {
  const name = titles.custom ?? titles.generated;
  if (name === titles.given) return undefined;
  titles.given = name;
  return { type: 'session_info', id: `title-${++titles.changes}`, name };
}
