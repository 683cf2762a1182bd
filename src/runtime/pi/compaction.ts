// Pi's compaction, on our transcript: its rule for when, its choice of where to cut, and its summary.
import type { Api, Message, Model } from '@mariozechner/pi-ai';
import type { SessionEntry } from '@mariozechner/pi-coding-agent';
import { messageOf } from '../../../transforms/json-fields.js';
import type { Turn } from '../driver.js';
import type { ContextItem } from '../transcript/context.js';
import { authHeaders } from './model.js';
import { codingAgent } from './packages.js';

const { DEFAULT_COMPACTION_SETTINGS, estimateTokens, findCutPoint, generateSummary, shouldCompact } = codingAgent;
const { reserveTokens, keepRecentTokens } = DEFAULT_COMPACTION_SETTINGS;

export function isNearlyFull(contextTokens: number, model: Model<Api>): boolean {
  return shouldCompact(contextTokens, model.contextWindow, DEFAULT_COMPACTION_SETTINGS);
}

/** Returns whether the conversation is now shorter. */
export async function compact(turn: Turn, model: Model<Api>, apiKey: string, willRetry: boolean): Promise<boolean> {
  const items = turn.context();
  const messages = items.map(({ message }) => message as Message);
  const tokensBefore = tokensOf(messages);
  const cut = findCut(items, tokensBefore);
  if (cut <= 0) return false;

  turn.emit({ type: 'run_progress', phase: 'compaction_start' });
  try {
    const headers = authHeaders(turn.settings, model, apiKey);
    const summary = await generateSummary(messages.slice(0, cut), model, reserveTokens, apiKey, headers, turn.signal);
    if (turn.signal.aborted) return false;
    if (summary.trim() === '') throw new Error('the summary is empty');
    const tokensAfter = tokensOf([{ role: 'user', content: summary, timestamp: 0 }, ...messages.slice(cut)]);
    turn.store({ type: 'compaction', summary, firstKeptEntryId: items[cut]?.id, tokensBefore, tokensAfter });
  } catch (cause) {
    const error = `The compaction failed: ${messageOf(cause)}`;
    turn.emit({ type: 'run_progress', phase: 'compaction_end', willRetry: false, error });
    return false;
  }
  turn.emit({ type: 'run_progress', phase: 'compaction_end', willRetry });
  return true;
}

/** The first message to keep. Pi would keep all of a short conversation, even one that the API has refused. */
function findCut(items: ContextItem[], tokens: number): number {
  const entries = items.map(({ message }) => ({ type: 'message', message }) as SessionEntry);
  const { firstKeptEntryIndex } = findCutPoint(entries, 0, entries.length, Math.min(keepRecentTokens, tokens / 2));
  return firstKeptEntryIndex || items.findLastIndex(({ message }) => message.role !== 'toolResult');
}

function tokensOf(messages: Message[]): number {
  return messages.reduce((sum, message) => sum + estimateTokens(message), 0);
}
