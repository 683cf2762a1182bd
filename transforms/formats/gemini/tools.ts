// Tool calls and their results.
import type { FormatContext, LazyBlock, LazyResult, LazyText } from '../../index.js';
import { blocksOf } from './content.js';
import { ATTACHMENTS, type Part, type ToolCall } from './fields.js';

const SHELL = 'run_shell_command';
const ACTIONS = new Map<unknown, 'file' | 'command'>([
  [SHELL, 'command'],
  ['write_file', 'file'],
  ['replace', 'file'],
]);
const ENDINGS = new Set<unknown>(['success', 'error', 'cancelled']);

const UNTRUSTED = { tag: '<untrusted_context>', start: '<untrusted_context>\n', end: '\n</untrusted_context>' };
const HOOK = { start: '\n\n<hook_context>', end: '</hook_context>' };
/** The lines that a shell's output ends in. The process ids differ from run to run, and would hide a loop. */
const SHELL_END =
  /(?=\n)(?:\nExit Code: (-?\d+|\(none\)))?(?:\nSignal: .*)?((?:\n(?:Background PIDs|Process Group PGID): .*){0,2})$/;
const END_LENGTH = 240;

/** The calls of one request are stored together once all have ended, so a later time is another request's. */
const BATCH_MS = 10;

export function toolUseOf({ id = '', name = '', args = {} }: ToolCall): LazyBlock {
  return { type: 'tool_use', id, name, input: args, action: ACTIONS.get(name) };
}

export function hasEnded({ status, result }: ToolCall): boolean {
  return ENDINGS.has(status) || result !== undefined;
}

/** Where the calls of the request that made the call at `from` end. Older releases add later requests' to one message. */
export function endOfBatch(calls: ToolCall[], from: number): number {
  let end = Math.min(from + 1, calls.length);
  while (end < calls.length && !isLaterBatch(calls[end]!, calls[end - 1]!)) end++;
  return end;
}

export function isLaterBatch(call: ToolCall, before: ToolCall): boolean {
  return hasEnded(call) && hasEnded(before) && (call.timestamp ?? 0) - (before.timestamp ?? Infinity) > BATCH_MS;
}

/** `parts` may hold the responses to other calls too, each followed by its attachments. */
export function resultOf(id: LazyText, parts: Part[], call: ToolCall | undefined, context: FormatContext): LazyResult {
  const own = ownParts(id, parts, context);
  const { name = call?.name, response, parts: nested } = own[0]?.functionResponse ?? {};
  const error = response?.error ?? undefined;
  const stored = response?.output ?? error ?? response?.self ?? '';
  const { text, exitCode } = readOutput(
    context.isText(stored) ? stored : JSON.stringify(context.parse(stored)),
    name,
    context,
  );
  const blocks = blocksOf(own, context);
  if (text !== '') blocks.unshift({ type: 'text', text });
  if (nested) blocks.push(...blocksOf(context.project(ATTACHMENTS, { parts: context.parse(nested) }).parts, context));

  const isError =
    error !== undefined || exitCode !== undefined || call?.status === 'error' || call?.status === 'cancelled';
  const details = { exitCode, diff: call?.resultDisplay?.fileDiff, agentId: call?.agentId };
  return { type: 'tool_result', toolUseId: id, isError, blocks, details: detailsOf(details, context) };
}

function ownParts(id: LazyText, parts: Part[], { isSameText }: FormatContext): Part[] {
  if (parts.length < 2) return parts;
  const start = Math.max(
    0,
    parts.findIndex(({ functionResponse }) => isSameText(functionResponse?.id, id)),
  );
  const end = parts.findIndex(({ functionResponse }, at) => at > start && functionResponse);
  return parts.slice(start, end < 0 ? undefined : end);
}

/** Without its wrapper. `exitCode` is that of a command which failed. */
function readOutput(
  output: LazyText,
  tool: string | undefined,
  context: FormatContext,
): { text: LazyText; exitCode?: number | undefined } {
  const isWrapped = context.startsWith(output, UNTRUSTED.tag);
  if (!isWrapped && tool !== SHELL) return { text: output };
  const end = context.endOf(output, END_LENGTH);
  const hookAt = end.endsWith(HOOK.end) ? context.stringOf(output).indexOf(HOOK.start) : -1;
  if (hookAt >= 0) {
    const whole = context.stringOf(output);
    const { text, exitCode } = readOutput(whole.slice(0, hookAt), tool, context);
    return { text: context.stringOf(text) + whole.slice(hookAt), exitCode };
  }
  const isWhole = isWrapped && end.endsWith(UNTRUSTED.end) && context.startsWith(output, UNTRUSTED.start);
  const [prefix, suffix] = isWhole ? [UNTRUSTED.start, UNTRUSTED.end] : ['', ''];
  const [, code, processIds = ''] = (tool === SHELL && SHELL_END.exec(end.slice(0, end.length - suffix.length))) || [];
  return { text: context.between(output, prefix, processIds + suffix), exitCode: Number(code) || undefined };
}

function detailsOf(details: object, { isCounting, parse }: FormatContext): unknown {
  const known = isCounting ? [] : Object.entries(details).filter(([, value]) => value !== undefined);
  return known.length === 0 ? undefined : Object.fromEntries(known.map(([key, value]) => [key, parse(value)]));
}
