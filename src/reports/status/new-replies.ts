// The replies that logs have gained since they were counted. Any other kind of spend waits for the next count.
import { closeSync, openSync, readSync } from 'node:fs';
import type { MessageEvent } from '../../../transforms/events.js';
import { readTime } from '../../../transforms/rules/time.js';
import { addCall, isCall } from '../../../transforms/rules/usage.js';
import type { StatusLine } from '../../apps/status-line.js';
import { createEstimator } from '../../prices/estimator.js';
import { addEstimate, sumFigures } from '../usage/call-figures.js';
import type { UsageFigures } from '../usage/usage.js';

export interface Growth {
  path: string;
  /** Its size when it was counted, and now. */
  from: number;
  end: number;
  /** Replies up to this time are copies. */
  after: number;
}

export interface NewReply {
  time: number;
  usage: UsageFigures;
}

/** A reply takes several lines, and may have been counted by its first. So this much before is read as well. */
const OVERLAP_BYTES = 64 * 1024;

export async function newReplies(app: StatusLine, growths: Growth[]): Promise<NewReply[]> {
  const callsIn = async (bytes: Buffer): Promise<MessageEvent[]> =>
    (await app.repliesIn(bytes.toString())).filter(({ usage }) => isCall(usage));
  const estimator = createEstimator();
  const found = new Map<unknown, NewReply>();
  for (const { path, from, end, after } of growths) {
    const start = Math.max(0, from - OVERLAP_BYTES);
    const bytes = readRange(path, start, end);
    const counted = new Map((await callsIn(bytes.subarray(0, from - start))).map((one) => [idOf(one), one.usage!]));
    for (const reply of await callsIn(bytes)) {
      const [call, before, time] = [reply.usage!, counted.get(idOf(reply)), readTime(reply.timestamp) ?? Date.now()];
      if (time <= after || before?.totalTokens === call.totalTokens) continue;
      const usage = sumFigures([]);
      const estimate = call.cost === undefined ? estimator(call, reply, time) : undefined;
      const estimated = (before && estimator(before, reply, time)) ?? 0;
      if (!before) addCall(usage, call);
      if (estimate !== undefined)
        addEstimate(usage, { estimatedCost: estimate - estimated, estimatedCalls: usage.calls });
      found.set(idOf(reply), { time, usage });
    }
  }
  return [...found.values()];
}

function idOf({ responseId, id }: MessageEvent): string | undefined {
  return responseId ?? id;
}

function readRange(path: string, start: number, end: number): Buffer {
  const descriptor = openSync(path, 'r');
  try {
    const bytes = Buffer.allocUnsafe(end - start);
    return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, start));
  } finally {
    closeSync(descriptor);
  }
}
