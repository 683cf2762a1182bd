// The record that lets the SDK resume its own copy of the conversation. It is only a shortcut:
// whenever it is missing, damaged, newer or out of date, the next turn starts afresh from the transcript.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import * as z from 'zod';
import { tryParse } from '../../../transforms/json-fields.js';
import { writeAtomically } from '../../disk/atomic-write.js';
import type { ContextItem } from '../transcript/context.js';

const RECORD_VERSION = 1;

const recordSchema = z.object({
  version: z.literal(RECORD_VERSION),
  sdkSessionId: z.guid(),
  /** The SDK's session can go on past this reply: in a turn that was undone, or from a copy of the transcript. */
  sdkReplyId: z.guid(),
  /** Of the conversation up to that reply. */
  contextDigest: z.string(),
});

type ResumePoint = Pick<z.infer<typeof recordSchema>, 'sdkSessionId' | 'sdkReplyId'>;

/** Where the SDK has this conversation, if it has seen all of it. */
export function readResumePoint(file: string, context: ContextItem[]): ResumePoint | undefined {
  let text: string;
  try {
    text = readFileSync(file, 'utf8');
  } catch {
    return undefined;
  }
  const record = recordSchema.safeParse(tryParse(text)).data;
  return record?.contextDigest === digestOf(context) ? record : undefined;
}

export function writeResumePoint(file: string, context: ContextItem[], point: ResumePoint): void {
  const record: z.infer<typeof recordSchema> = {
    version: RECORD_VERSION,
    ...point,
    contextDigest: digestOf(context),
  };
  writeAtomically(file, [`${JSON.stringify(record)}\n`]);
}

/** The id of the last entry would miss an edit further up, such as a secret that was blanked out. */
function digestOf(context: ContextItem[]): string {
  const hash = createHash('sha256');
  for (const { message } of context) hash.update(`${JSON.stringify([message.role, message.content])}\n`);
  return hash.digest('hex');
}
