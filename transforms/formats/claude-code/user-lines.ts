// A `user` line holds a prompt, tool results, or text that Claude Code injected as a user message.
import { ifMarked, startsWith, stringOf } from '../../fields/span.js';
import { newMessage, type LazyBlock, type LazyEvent } from '../../lazy-events.js';
import { splitPrompt } from '../../rules/wrappers.js';
import type { Reading } from '../format.js';
import { decodeContent } from './content.js';
import type { Content, Line } from './fields.js';
import { decodeResult } from './tool-results.js';

/** These are no wrappers: each makes a message of another kind. */
const OWN_TAGS = /^(?:command-\w+|bash-\w+|local-command-std\w+|task-notification)$/;
const OUTPUT = /^<(?:local-command|bash)-std(?:out|err)>/;
const OUTPUT_TAGS = /<\/?(?:local-command|bash)-std(?:out|err)>/;
const SHELL_COMMAND = /^<bash-input>([^]*)<\/bash-input>/;
const COMMAND = /^<command-(?:name|message)>/;
const COMMAND_PARTS = /<(command-name|command-args)>([^]*?)(?:<\/\1>|$)/g;
const NOTIFICATION = /^<(?:task-notification|tick)>/;
const MARKUP = /^<[^]*>\s*$/;
const FORK_NOTE = '<fork-boilerplate>';
const FORK_DIRECTIVE = /^Your directive: /;

/** By the `kind` of a prompt's `origin`. These send words, although their lines may be marked as meta. */
const SENDERS = new Map<unknown, 'person' | 'agent'>([
  ['channel', 'person'],
  ['coordinator', 'agent'],
  ['peer', 'agent'],
]);
const AUTOMATIC = new Set<unknown>(['auto-continuation', 'observer', 'observer-activity', 'task-notification']);

export const INTERRUPTED = /^\[(?:Request interrupted|This turn ended before it finished)/;

/** What a line says about its content. */
export type Marks = Partial<Pick<Line, 'isMeta' | 'isSidechain' | 'origin' | 'promptSource' | 'toolUseResult'>>;

/** The events have no id or time yet. */
export function decodeUserContent(content: Content[], marks: Marks, reading: Reading): LazyEvent[] {
  const events: LazyEvent[] = [];
  for (let at = 0; at < content.length; at++)
    if (content[at]!.type === 'tool_result') events.push(decodeResult(content[at]!, marks.toolUseResult, reading));
  return events.length === content.length ? events : events.concat(decodeText(content, marks, reading));
}

function decodeText(content: Content[], marks: Marks, reading: Reading): LazyEvent[] {
  const { isMeta, origin, promptSource, toolUseResult } = marks;
  const blocks = decodeContent(
    content.filter(({ type }) => type !== 'tool_result'),
    reading,
  );
  const sender = SENDERS.get(origin?.kind);
  // Text that comes with a tool's result is a note about it.
  if ((isMeta && !sender) || toolUseResult?.self !== undefined) return [contextOf(blocks)];

  const { words, context, isRelayed } = origin?.body
    ? { words: textBlocks([stringOf(origin.body)]), context: blocks, isRelayed: true }
    : splitPrompt(blocks, promptSource === 'typed' ? 'person' : undefined, OWN_TAGS);
  const events = context.length > 0 ? [contextOf(context)] : [];
  if (words.length === 0) return events;
  if (hasForkNote(context) && words[0]!.type === 'text')
    words[0] = { type: 'text', text: stringOf(words[0]!.text).replace(FORK_DIRECTIVE, '') };

  const event = decodeWords(words);
  if (event.type === 'message' && event.role === 'user' && sender !== 'person') {
    if (sender || (isRelayed && !markedText(blocks[0], '<').startsWith('<channel'))) event.origin ??= 'subagent';
    else if (promptSource === 'system' || AUTOMATIC.has(origin?.kind)) event.origin ??= 'system';
    // Markup that is left is the user's own, although it may look like an envelope of OpenClaw's.
    else if (!marks.isSidechain && MARKUP.test(markedText(words[0], '<'))) event.origin ??= 'person';
  }
  return events.concat(event);
}

export function contextOf(blocks: LazyBlock[]): LazyEvent {
  return { type: 'custom_message', customType: 'context', blocks, display: false };
}

/** A forked sub-agent is told its task with this note, after its copy of the conversation. */
export function hasForkNote(context: LazyBlock[]): boolean {
  return context.some((block) => block.type === 'text' && startsWith(block.text, FORK_NOTE));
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
  } else if (NOTIFICATION.test(text)) {
    message.origin = 'system';
  }
  return message;
}

function textBlocks(texts: string[]): LazyBlock[] {
  return texts.filter((text) => text.trim() !== '').map((text) => ({ type: 'text', text }));
}
