// The interface for an app that runs a command to draw its status line: how that command learns of the session.
import type { MessageEvent } from '../../transforms/events.js';
import type { LimitReading } from '../../transforms/rules/limits.js';

export interface StatusLine {
  /** From the JSON that the app gives the command. Whatever is absent or malformed is left out. */
  read(input: unknown): Status;
  /** The folders or files to list, for a session's transcript to be among those found. */
  rootsOf(transcript: string): string[];
  /** Where the calls of the session and of its sub-agents are being written. They need not exist. */
  logsOf(transcript: string): string[];
  /** The replies in some lines of such a log. */
  repliesIn(text: string): Promise<MessageEvent[]>;
  /** What has the app run `clawparse statusline`, and where it goes. */
  setting: string;
  settingsFile: string;
}

export interface Status {
  sessionId: string | undefined;
  transcript: string | undefined;
  limits: LimitReading[];
  /** Differs after each model call. */
  progress: number | undefined;
  contextTokens: number | undefined;
  contextPercent: number | undefined;
}
