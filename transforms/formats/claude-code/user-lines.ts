// A `user` line holds a prompt, the results of tools, or text that Claude Code put in the user's mouth.
import type { Block, MessageEvent, ToolResultEvent, TranscriptEvent } from '../../events.js';
import { asObject, isObject, type JsonObject } from '../../json-fields.js';
import { contentBlocks } from '../../rules/content.js';
import { decodeBlocks } from '../openclaw/blocks.js';
import { patchHunks, toolResultBlock } from './schemas.js';

const INJECTED = /^\s*<(?:system-reminder|ide_\w+|local-command-caveat|user-prompt-submit-hook)>/;
const OUTPUT = /^<(?:local-command|bash)-std(?:out|err)>/;
const OUTPUT_TAGS = /<\/?(?:local-command|bash)-std(?:out|err)>/;
const SHELL_COMMAND = /^<bash-input>([^]*)<\/bash-input>/;
const COMMAND = /^<command-(?:name|message)>/;
const COMMAND_PARTS = /<(command-name|command-args)>([^]*?)(?:<\/\1>|$)/g;
const EXIT_CODE = /^(?:Error: )?Exit code (\d+)/;

export const INTERRUPTED = '[Request interrupted';

/** The events have no id or time yet. */
export function decodeUserContent(
  content: unknown,
  { isMeta, toolUseResult }: { isMeta?: boolean | undefined; toolUseResult?: unknown },
  keepsImages: boolean,
): TranscriptEvent[] {
  const events: TranscriptEvent[] = [];
  const others: unknown[] = [];
  for (const block of contentBlocks(content)) {
    if (isObject(block) && block.type === 'tool_result') events.push(decodeResult(block, toolUseResult, keepsImages));
    else others.push(block);
  }
  if (others.length === 0) return events;

  const blocks = decodeBlocks(others, keepsImages);
  // Text that comes with a tool's result is a note about it.
  const injected =
    isMeta || toolUseResult !== undefined
      ? blocks
      : blocks.filter((block) => block.type === 'text' && INJECTED.test(block.text));
  if (injected.length > 0)
    events.push({ type: 'custom_message', customType: 'context', blocks: injected, display: false });
  if (injected.length < blocks.length) events.push(decodeWords(blocks.filter((block) => !injected.includes(block))));
  return events;
}

/** A prompt, a command or a command's output. */
export function decodeWords(blocks: Block[]): TranscriptEvent {
  const text = blocks[0]?.type === 'text' ? blocks[0].text : '';
  if (OUTPUT.test(text)) {
    const output = textBlocks(text.split(OUTPUT_TAGS));
    return { type: 'custom_message', customType: 'command output', blocks: output, display: output.length > 0 };
  }
  const command = SHELL_COMMAND.exec(text)?.[1];
  if (command !== undefined) return { type: 'message', role: 'bashExecution', blocks: [], command };
  const message: MessageEvent = { type: 'message', role: 'user', blocks };
  if (COMMAND.test(text)) {
    message.blocks = textBlocks([...text.matchAll(COMMAND_PARTS)].map((match) => match[2]!));
    message.origin = 'command';
  } else if (text.startsWith('<task-notification>')) {
    message.origin = 'system';
  }
  return message;
}

function textBlocks(texts: string[]): Block[] {
  return texts.filter((text) => text.trim() !== '').map((text) => ({ type: 'text', text }));
}

function decodeResult(block: JsonObject, stored: unknown, keepsImages: boolean): ToolResultEvent {
  const { tool_use_id: toolUseId, content, is_error: isError = false } = toolResultBlock.parse(block);
  const blocks = decodeBlocks(content, keepsImages);
  // The details repeat any image, whose data is only given on request.
  const details = blocks.some(({ type }) => type === 'image') ? undefined : detailsOf(stored);
  return { type: 'tool_result', toolUseId, isError, blocks, details };
}

/** What was stored, with `diff` and `exitCode` as every format gives them. A failure stores only its text. */
function detailsOf(stored: unknown): unknown {
  const exitCode = typeof stored === 'string' ? EXIT_CODE.exec(stored)?.[1] : undefined;
  if (exitCode !== undefined) return { exitCode: Number(exitCode) };
  const details = asObject(stored);
  const hunks = details?.structuredPatch === undefined ? undefined : patchHunks.safeParse(details.structuredPatch).data;
  if (!hunks?.length) return details;
  const lines = hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines: changes }) => [
    `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
    ...changes,
  ]);
  return { ...details, diff: lines.join('\n') };
}
