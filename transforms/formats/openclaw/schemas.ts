// The kinds of entry, the roles and the blocks that a transcript holds, with their fields. Every field is lenient: an
// odd value reads as absent. Fields that take more than a type to read are in entry-fields.ts and stored-usage.ts.
import * as z from 'zod/mini';
import { flag, json, lenient, number, text } from '../lenient-schemas.js';

const reference = lenient(z.nullable(z.string()));

/** Of every entry. Those that every message goes through are compiled. */
export const treeFields = z.compile(z.object({ id: text, parentId: reference, appendMode: text }));

/** By `type`. */
export const ENTRIES = {
  session: z.object({ version: number, thinkingLevel: text }),
  message: z.object({ message: json }),
  model_change: z.object({}),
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
  usage: z.object({ kind: text }),
  leaf: z.object({ targetId: reference, appendParentId: reference }),
};

/** By a message's `role`. `other` is a shell command, a summary, an extension's note, or a role that is not known. */
export const ROLES = {
  assistant: z.compile(
    z.object({ api: text, responseId: text, responseModel: text, stopReason: text, errorMessage: text }),
  ),
  toolResult: z.compile(z.object({ toolCallId: text, toolUseId: text, toolName: text, details: json })),
  other: z.object({ customType: text, display: flag, details: json, command: text, exitCode: number, cancelled: flag }),
};

/** Of user messages and replies. */
export const keyFields = z.compile(
  z.object({ idempotencyKey: text, __openclaw: lenient(z.object({ mirrorIdentity: text, mirrorOrigin: text })) }),
);

/** Oh My Pi keeps a session's name on a line of its own, before the header. */
export const titleLine = z.object({ type: z.literal('title'), v: z.number(), title: z.string() });

/** By a content block's `type`. A `text` block has only its text. */
export const BLOCKS = {
  toolCall: z.compile(z.object({ id: text, name: text, arguments: json, input: json, partialJson: json })),
  thinking: z.compile(z.object({ thinking: text, text, thinkingSignature: text, signature: text, redacted: flag })),
  toolResult: z.object({ text, content: json }),
  redacted_thinking: z.object({ data: text }),
  /** The Messages API keeps these in a `source`. */
  image: z.object({ data: text, mimeType: text, media_type: text, url: text, path: text }),
};

/** What providers have called a `toolCall`. */
export const TOOL_CALL_TYPES = new Set<unknown>(['toolCall', 'toolUse', 'tool_use', 'functionCall']);

/** Of a user message's `__openclaw`. */
export const mediaFields = z.object({
  media: z.array(z.catch(z.object({ kind: text, contentType: text, sizeBytes: number, url: text, path: text }), {})),
});

export type EntryType = keyof typeof ENTRIES;
