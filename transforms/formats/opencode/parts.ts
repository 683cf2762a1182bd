// From a message's parts to blocks and tool results.
import type { FormatContext, LazyBlock, LazyResult } from '../../index.js';
import type { FilePart, Part } from './fields.js';

/** Those that give no block mark steps, repeat what a prompt says, or serve OpenCode's own undo. */
export const PART_TYPES = new Set<unknown>(
  'text reasoning file tool subtask compaction step-start step-finish snapshot patch agent retry'.split(' '),
);

/** OpenCode answers a call of a tool that does not exist, or with bad arguments, by running this one. */
const INVALID_TOOL = 'invalid';
const ACTIONS = new Map<unknown, 'file' | 'command'>([
  ['write', 'file'],
  ['edit', 'file'],
  ['multiedit', 'file'],
  ['bash', 'command'],
]);

export function blockOf(part: Part, context: FormatContext): LazyBlock | undefined {
  const { type, text, tool: name = '', state } = part;
  if (type === 'text') return text ? { type, text } : undefined;
  if (type === 'reasoning') return text ? { type: 'thinking', thinking: text } : undefined;
  if (type === 'subtask') return part.prompt ? { type: 'text', text: part.prompt } : undefined;
  if (type === 'file') return imageOf(part, context);
  // The arguments of a pending call have not arrived.
  if (type !== 'tool' || state?.status === 'pending') return undefined;
  const call: LazyBlock = { type: 'tool_use', id: part.callID ?? '', name, input: state?.input ?? {} };
  if (ACTIONS.has(name)) call.action = ACTIONS.get(name);
  return call;
}

/** Undefined while the tool runs. The result has no id of its own yet. */
export function resultOf({ tool, callID, state }: Part, context: FormatContext): LazyResult | undefined {
  if (state?.status !== 'completed' && state?.status !== 'error') return undefined;
  const { metadata, attachments } = state;
  const text = state.error ?? state.output;
  const blocks: LazyBlock[] = text ? [{ type: 'text', text }] : [];
  if (attachments) blocks.push(...attachments.flatMap((file) => imageOf(file, context) ?? []));
  // It is null for a command that was killed.
  const exit = metadata?.exit;
  return {
    type: 'tool_result',
    id: undefined,
    timestamp: state.time?.end,
    toolUseId: callID ?? '',
    isError:
      state.status === 'error' || tool === INVALID_TOOL || exit === null || (typeof exit === 'number' && exit !== 0),
    blocks,
    details: context.isCounting || !metadata ? undefined : detailsOf(metadata, context),
  };
}

type Metadata = NonNullable<NonNullable<Part['state']>['metadata']>;

/** The rest of the metadata repeats the output. */
function detailsOf({ exit, diff, sessionId }: Metadata, { stringOf }: FormatContext): object | undefined {
  if (typeof exit === 'number') return { exitCode: exit };
  if (diff) return { diff: stringOf(diff) };
  return sessionId ? { sessionId: stringOf(sessionId) } : undefined;
}

function imageOf({ mime: mimeType, url }: FilePart, { stringOf, imageData }: FormatContext): LazyBlock | undefined {
  if (!url || !mimeType?.startsWith('image/')) return undefined;
  const address = stringOf(url);
  if (!address.startsWith('data:')) return { type: 'image', mimeType, path: address };
  const data = address.slice(address.indexOf(',') + 1);
  return { type: 'image', mimeType, size: Buffer.byteLength(data, 'base64'), ...(imageData && { data }) };
}
