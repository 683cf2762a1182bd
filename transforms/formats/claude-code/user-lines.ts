// A `user` line holds a prompt, the results of tools, or text that Claude Code put in the user's mouth.
import { build } from '../../fields/project.js';
import { needleOf } from '../../fields/scanner.js';
import { ifMarked, isJsonObject, isText, mayHold, startOf, valueOf } from '../../fields/span.js';
import type { JsonObject } from '../../json-fields.js';
import { newMessage, newResult, type LazyBlock, type LazyEvent, type LazyResult } from '../../lazy-events.js';
import type { Reading } from '../format.js';
import { blocksOf } from '../openclaw/blocks.js';
import { PATCH, type Content, type Line } from './fields.js';

const INJECTED = /^\s*<(?:system-reminder|ide_\w+|local-command-caveat|user-prompt-submit-hook)>/;
const OUTPUT = /^<(?:local-command|bash)-std(?:out|err)>/;
const OUTPUT_TAGS = /<\/?(?:local-command|bash)-std(?:out|err)>/;
const SHELL_COMMAND = /^<bash-input>([^]*)<\/bash-input>/;
const COMMAND = /^<command-(?:name|message)>/;
const COMMAND_PARTS = /<(command-name|command-args)>([^]*?)(?:<\/\1>|$)/g;
const EXIT_CODE = /^(?:Error: )?Exit code (\d+)/;
const EXIT_CODE_LENGTH = 40;
const HAS_PATCH = needleOf('structuredPatch');

export const INTERRUPTED = '[Request interrupted';

/** The events have no id or time yet. */
export function decodeUserContent(content: Content[], { isMeta, toolUseResult }: Line, reading: Reading): LazyEvent[] {
  const events: LazyEvent[] = [];
  for (const block of content)
    if (block.type === 'tool_result') events.push(decodeResult(block, toolUseResult, reading));
  if (events.length === content.length) return events;

  const blocks = blocksOf(
    content.filter(({ type }) => type !== 'tool_result'),
    reading.imageData,
  );
  // Text that comes with a tool's result is a note about it.
  const injected =
    isMeta || toolUseResult !== undefined ? blocks : blocks.filter((block) => INJECTED.test(markedText(block, '<')));
  if (injected.length > 0)
    events.push({ type: 'custom_message', customType: 'context', blocks: injected, display: false });
  if (injected.length < blocks.length) events.push(decodeWords(blocks.filter((block) => !injected.includes(block))));
  return events;
}

/** A block's text, at least where that begins with one of the marks. */
export function markedText(block: LazyBlock | undefined, marks: string): string {
  return block?.type === 'text' ? ifMarked(block.text, marks) : '';
}

/** A prompt, a command or a command's output. */
export function decodeWords(blocks: LazyBlock[]): LazyEvent {
  const text = markedText(blocks[0], '<');
  if (OUTPUT.test(text)) {
    const output = textBlocks(text.split(OUTPUT_TAGS));
    return { type: 'custom_message', customType: 'command output', blocks: output, display: output.length > 0 };
  }
  const command = SHELL_COMMAND.exec(text)?.[1];
  if (command !== undefined) return Object.assign(newMessage('bashExecution', []), { command });

  const message = newMessage('user', blocks);
  if (COMMAND.test(text)) {
    message.blocks = textBlocks([...text.matchAll(COMMAND_PARTS)].map((match) => match[2]!));
    message.origin = 'command';
  } else if (text.startsWith('<task-notification>')) {
    message.origin = 'system';
  }
  return message;
}

function textBlocks(texts: string[]): LazyBlock[] {
  return texts.filter((text) => text.trim() !== '').map((text) => ({ type: 'text', text }));
}

function decodeResult(block: Content, stored: unknown, reading: Reading): LazyResult {
  const blocks = blocksOf(block.content, reading.imageData);
  // The details repeat any image, whose data is only given on request.
  const details = blocks.some(({ type }) => type === 'image')
    ? undefined
    : reading.isCounting
      ? stored
      : detailsOf(stored);
  return newResult(block.tool_use_id, block.is_error ?? false, blocks, details);
}

/** What was stored, with `diff` and `exitCode` as every format gives them. A failure stores only its text. */
function detailsOf(stored: unknown): unknown {
  if (!isJsonObject(stored)) {
    const exitCode = isText(stored) ? EXIT_CODE.exec(startOf(stored, EXIT_CODE_LENGTH))?.[1] : undefined;
    return exitCode === undefined ? undefined : { exitCode: Number(exitCode) };
  }
  const hunks = mayHold(stored, HAS_PATCH) ? build(PATCH, stored).structuredPatch : undefined;
  if (!hunks?.length || hunks.some((hunk) => !Array.isArray(hunk.lines) || Object.values(hunk).includes(undefined)))
    return stored;
  const lines = hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines: changes }) => [
    `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
    ...(changes as unknown[]),
  ]);
  return { ...(valueOf(stored) as JsonObject), diff: lines.join('\n') };
}
