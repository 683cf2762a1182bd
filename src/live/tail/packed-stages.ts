// A session's stage states as one short text. A tail holds one for every session, and most never change again.
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { validateState } from '../../../transforms/checkpoint.js';
import { sessionStagesState, type SessionStagesState } from '../../../transforms/state-schemas.js';

/** What nearly every state holds, so that only its values take room. It is part of the format, and can never change. */
const DICTIONARY = Buffer.from(
  '"parentSession":"","channel":"","lastPrompt":{"key":,"mirror":0},"responses":"","turn":[],"messageId":"","name":"' +
    '{"header":{"id":"","hasHeader":true,"cwd":"/home/","started":17,"version":3,"openedBy":"person","opening":"",' +
    '"hasReply":true,"provider":"anthropic","model":"claude-"},"tools":{"open":[]},"usage":{"hasEntry":true,' +
    '"hasHeader":true,"hasReply":true,"messages":,"toolCalls":,"toolResults":,"toolErrors":0,"orphanResults":0,' +
    '"diagnostics":0,"sessionId":"","cwd":"","version":3,"title":"","firstTimestamp":"2026-0T:.000Z",' +
    '"lastTimestamp":"2026-","lastModel":"","models":[{"provider":"","model":"","calls":,"input":,"output":,' +
    '"cacheRead":,"cacheWrite":0,"totalTokens":,"cost":0.0,"unpricedCalls":0,"unmeteredCalls":0}],"calls":"","others":""}}',
);

const OPTIONS = { dictionary: DICTIONARY, level: 1, memLevel: 4, windowBits: 12, chunkSize: 2048 };

export function packStages(stages: unknown): string {
  return deflateRawSync(JSON.stringify(stages), OPTIONS).toString('base64');
}

export function unpackStages(packed: string): SessionStagesState {
  let stages: unknown;
  try {
    stages = JSON.parse(inflateRawSync(Buffer.from(packed, 'base64'), OPTIONS).toString());
  } catch {
    // It fails its validation.
  }
  return validateState('tail', sessionStagesState, stages);
}
