// The JSON that Claude Code gives a status line command. It tells of the plan's limits nowhere else.
import { basename, dirname, join, resolve } from 'node:path';
import { asNumber, asObject, asText } from '../../../transforms/json-fields.js';
import type { LimitReading } from '../../../transforms/rules/limits.js';
import { readTime } from '../../../transforms/rules/time.js';
import { namesIn } from '../log-folders.js';
import type { Status, StatusLine } from '../status-line.js';

const WINDOW_MINUTES = { five_hour: 300, seven_day: 10_080 };
const PROMPT_COUNTS = ['input_tokens', 'cache_creation_input_tokens', 'cache_read_input_tokens'];

export const statusLine: StatusLine = {
  read,
  rootsOf(transcript) {
    const projects = dirname(dirname(transcript));
    return basename(projects) === 'projects' ? [dirname(projects)] : [transcript, subagentsOf(transcript)];
  },
  logsOf: (transcript) => [transcript, ...logsUnder(subagentsOf(transcript))],
  repliesIn: async (text) => (await import('./replies.js')).repliesIn(text),
  settingsFile: '~/.claude/settings.json',
  setting: '"statusLine": {"type": "command", "command": "clawparse statusline"}',
};

function read(input: unknown): Status {
  const {
    session_id: id,
    transcript_path: path,
    rate_limits: limits,
    context_window: window,
    cost,
  } = asObject(input) ?? {};
  const transcript = asText(path);
  const { current_usage: lastCall, context_window_size: size, used_percentage: percent } = asObject(window) ?? {};
  const tokens = PROMPT_COUNTS.reduce((sum, name) => sum + (amountOf(asObject(lastCall)?.[name]) ?? 0), 0);
  const capacity = amountOf(size);
  return {
    sessionId: asText(id),
    transcript: transcript && resolve(transcript),
    limits: Object.entries(WINDOW_MINUTES).flatMap(([key, minutes]) => readingOf(asObject(limits)?.[key], minutes)),
    progress: amountOf(asObject(cost)?.total_api_duration_ms),
    contextTokens: tokens || undefined,
    contextPercent: amountOf(percent) ?? (tokens && capacity ? (tokens / capacity) * 100 : undefined),
  };
}

function readingOf(window: unknown, windowMinutes: number): LimitReading[] {
  const { used_percentage: percent, resets_at: resetsAt } = asObject(window) ?? {};
  const share = amountOf(percent);
  if (share === undefined) return [];
  // It is a fraction times 100, such as 28.000000000000004.
  return [{ windowMinutes, usedPercent: Math.round(share * 100) / 100, resetsAt: readTime(resetsAt) }];
}

function amountOf(value: unknown): number | undefined {
  const amount = asNumber(value);
  return amount !== undefined && amount >= 0 && amount <= Number.MAX_SAFE_INTEGER ? amount : undefined;
}

function subagentsOf(transcript: string): string {
  return join(dirname(transcript), basename(transcript, '.jsonl'), 'subagents');
}

/** A workflow's agents have a folder for each run. */
function logsUnder(folder: string, depth = 0): string[] {
  return namesIn(folder).flatMap((name) => {
    if (name.endsWith('.jsonl')) return join(folder, name);
    return name.includes('.') || depth === 2 ? [] : logsUnder(join(folder, name), depth + 1);
  });
}
