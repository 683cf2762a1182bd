// The kinds of message that the SDK sends, with the fields that tell them from other logs' lines of the same `type`.
import * as z from 'zod/mini';
import { asText, type JsonObject } from '../../json-fields.js';

const withMessage = z.object({ message: z.object({}) });
const any = z.object({});

/** By `type`, and for `system` by its `subtype` too. */
const MESSAGES = {
  stream_event: any,
  assistant: withMessage,
  user: withMessage,
  tool_progress: any,
  result: z.object({ subtype: z.string().check(z.minLength(1)) }),
  'system/init': any,
  'system/status': any,
  'system/compact_boundary': any,
  'system/model_fallback': any,
  'system/model_refusal_fallback': any,
  'system/api_retry': any,
  'system/thinking_tokens': any,
};

export type SdkKind = keyof typeof MESSAGES;

/** Undefined for a message that is not known. */
export function sdkKindOf(message: JsonObject): SdkKind | undefined {
  const kind = message.type === 'system' ? `system/${asText(message.subtype)}` : (asText(message.type) ?? '');
  if (!Object.hasOwn(MESSAGES, kind)) return undefined;
  return MESSAGES[kind as SdkKind].safeParse(message).success ? (kind as SdkKind) : undefined;
}
