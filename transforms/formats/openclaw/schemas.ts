// The fields of stored entries that only the decoder reads. Each is lenient: an odd value reads as absent.
import * as z from 'zod';
import { asNumber } from '../../json-fields.js';

const lenient = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);

const text = lenient(z.string());
const number = lenient(z.preprocess(asNumber, z.number()));
const flag = lenient(z.boolean());
const json = z.unknown().optional();
const reference = lenient(z.string().nullable());

/** Every message goes through these, so they are compiled. */
export const treeFields = z.compile(z.object({ id: text, parentId: reference, appendMode: text }));

export const replyFields = z.compile(z.object({ api: text, responseId: text, stopReason: text, errorMessage: text }));

export const resultFields = z.compile(z.object({ toolCallId: text, toolUseId: text, toolName: text, details: json }));

export const otherRoleFields = z.object({
  customType: text,
  display: flag,
  details: json,
  command: text,
  exitCode: number,
  cancelled: flag,
});

export const headerFields = z.object({ version: number, thinkingLevel: text });

/** Entries whose events have the same fields. */
export const entryFields = {
  thinking_level_change: z.object({ thinkingLevel: text }),
  compaction: z.object({
    summary: text,
    tokensBefore: number,
    tokensAfter: number,
    firstKeptEntryId: text,
    firstKeptEntryIndex: number,
    fromHook: flag,
    details: json,
  }),
  branch_summary: z.object({ fromId: text, summary: text, details: json }),
  custom: z.object({ customType: text, data: json }),
  custom_message: z.object({ customType: text, display: flag, details: json }),
  label: z.object({ targetId: text, label: text }),
  session_info: z.object({ name: text }),
  reset: z.object({ reason: text, firstKeptEntryId: text }),
  leaf: z.object({ targetId: reference, appendParentId: reference }),
};

export const mediaFields = z.object({
  media: z.array(z.object({ kind: text, contentType: text, sizeBytes: number, url: text, path: text }).catch({})),
});
