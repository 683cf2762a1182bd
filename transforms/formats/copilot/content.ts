// From what prompts, replies and tools' results store to blocks.
import type { FormatContext, LazyBlock, LazyMessage, LazyResult, LazyText } from '../../index.js';
import type { Attachment, Data } from './fields.js';

/** `edit`, `apply_patch` and the shells are known by their names. */
const FILE_TOOLS = new Set(['create', 'str_replace', 'insert']);
/** The first releases have one tool to view and to change files. */
const EDITOR = 'str_replace_editor';
const EDITOR_INPUT = { command: 'word' } as const;
const IMAGE_FILE = /\.(?:png|jpe?g|gif|webp)$/i;
/** The last line of a shell's output. Before 1.0.60 or so, nothing else has the code. */
const EXIT_LINE = /(?:^|\n)<[^<>\n]{0,80}with exit code (-?\d+)>\s*$/;

/** Most events are these two. Each has one layout, so that the code which reads them is compiled once. */
export function messageOf(role: string, blocks: LazyBlock[]): LazyMessage {
  // oxfmt-ignore
  return {
    type: 'message', id: undefined, timestamp: undefined, parentToolUseId: undefined, messageTimestamp: undefined, role,
    blocks, model: undefined, responseId: undefined, stopReason: undefined, errorMessage: undefined, usage: undefined,
    continues: undefined, synthetic: undefined, origin: undefined,
  };
}

export function resultOf(data: Partial<Data>, context: FormatContext): LazyResult {
  const { result, error, toolTelemetry } = data;
  const output = result?.content;
  const exitCode = data.shellExecution?.exitCode ?? toolTelemetry?.metrics?.exit_code ?? exitCodeIn(output, context);
  const blocks = textBlocks(output ?? error?.message);
  if (result?.binaryResultsForLlm) blocks.push(...imageBlocks(result.binaryResultsForLlm, context));
  let details: object | undefined = exitCode ? { exitCode } : undefined;
  // A file that was only viewed is stored as a diff too.
  if (!context.isCounting && toolTelemetry?.metrics?.linesAdded !== undefined && result?.detailedContent)
    details = { diff: context.stringOf(result.detailedContent).trimStart() };
  // oxfmt-ignore
  return {
    type: 'tool_result', id: undefined, timestamp: undefined, parentToolUseId: undefined, toolUseId: data.toolCallId,
    isError: data.success === false || Boolean(exitCode), blocks, details,
  };
}

function exitCodeIn(output: LazyText | undefined, { includes, stringOf }: FormatContext): number | undefined {
  if (output === undefined || !includes(output, 'with exit code ')) return undefined;
  const code = EXIT_LINE.exec(stringOf(output).slice(-200))?.[1];
  return code === undefined ? undefined : Number(code);
}

/** How a turn ended that has no reply to say so. */
export function noticeOf(stopReason: string, blocks: LazyBlock[], errorMessage?: string): LazyMessage {
  return Object.assign(messageOf('assistant', blocks), { stopReason, errorMessage, synthetic: true });
}

export function textBlocks(text: LazyText | undefined): LazyBlock[] {
  return text ? [{ type: 'text', text }] : [];
}

export function toolUseOf(
  id: LazyText | undefined,
  name = 'unknown',
  stored: unknown,
  { isText, embedded, project }: FormatContext,
): LazyBlock {
  const input = isText(stored) ? embedded(stored) : (stored ?? {});
  const changesFile = FILE_TOOLS.has(name) || (name === EDITOR && project(EDITOR_INPUT, input).command !== 'view');
  const call = { type: 'tool_use', id: id ?? '', name, input } as const;
  return changesFile ? { ...call, action: 'file' } : call;
}

/** Any other attachment is a path that the prompt names itself. */
export function imageBlocks(attachments: Attachment[], { stringOf, imageData }: FormatContext): LazyBlock[] {
  return attachments.flatMap(({ mimeType, byteLength, ...stored }): LazyBlock[] => {
    const [path, data] = [stringOf(stored.path), stringOf(stored.data)];
    if (!(mimeType?.startsWith('image/') ?? IMAGE_FILE.test(path ?? ''))) return [];
    const size = data === undefined ? byteLength : Buffer.byteLength(data, 'base64');
    const known = Object.entries({ mimeType, size, path, data: imageData ? data : undefined });
    return [{ type: 'image', ...Object.fromEntries(known.filter(([, value]) => value !== undefined)) }];
  });
}
