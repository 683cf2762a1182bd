// What a tool call does, by the names and arguments that OpenClaw, Pi, Claude Code and Codex give their tools.
import type { ToolUseBlock } from '../events.js';
import { needleOf } from '../fields/scanner.js';
import { firstCodeOf, mayHold, startOf, startsWith, valueOf, type Text } from '../fields/span.js';
import { asObject, asText, defined, type JsonObject } from '../json-fields.js';

export const ACTION_KINDS = ['file', 'command', 'message'] as const;

export interface Action {
  kind: (typeof ACTION_KINDS)[number];
  /** The file's path, the command, or the message's text. */
  text: string;
  /** For a message: its channel and recipient, where the call names them. */
  channel?: string | undefined;
  to?: string | undefined;
}

const FILE_TOOLS = new Set(['write', 'edit', 'multiedit', 'notebookedit']);
const SHELL_TOOLS = new Set(['exec', 'bash', 'powershell', 'shell', 'shell_command', 'local_shell', 'exec_command']);
const OTHER_TOOLS = new Set(['apply_patch', 'message', 'sessions_send']);
const READING_TOOL =
  /^(?:read|grep|glob|find|ls|web_?(?:fetch|search)|memory_(?:get|search)|session_status|sessions_(?:list|history))$/;
const SEND_ACTION = /^(?:send(?:Message|Attachment|WithEffect)?|reply|thread-?reply|broadcast)$/i;
const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;

/** Codex puts a random chunk id and the time taken before each output. */
const RECEIPT =
  /^(?:(?:Chunk ID|Wall time|Exit code|Process \w+|Original token count|Script \w+)[^\n]*\n){1,6}Output:\n/;
const HEADING_END = /^Output:\n?/m;
const USUAL_HEADING_LENGTH = 128;
const MAX_HEADING_LENGTH = 400;
const RECEIPT_STARTS = ['Chunk ID', 'Wall time', 'Exit code', 'Process ', 'Original token', 'Script '];
const RECEIPT_INITIALS = RECEIPT_STARTS.map((start) => start.charCodeAt(0));
const HAS_ACTION = needleOf('action');

/** The argument that says most about a call, by preference. */
const MAIN_ARGUMENTS = ['path', 'file_path', 'filePath', 'url', 'query', 'pattern', 'task'];

/** Whether its name says that it can. `actionsOf` gives none for any other tool, unless the call says so. */
export function isActingTool(tool: string): boolean {
  const name = bareName(tool);
  return FILE_TOOLS.has(name) || SHELL_TOOLS.has(name) || OTHER_TOOLS.has(name);
}

/** Whether its name says that it changes nothing. */
export function isReadingTool(tool: string): boolean {
  return READING_TOOL.test(bareName(tool));
}

export function isShellTool(tool: string): boolean {
  return SHELL_TOOLS.has(bareName(tool));
}

/** The input may be a span, which this seldom has to build. */
export function hasAction(input: unknown): boolean {
  return mayHold(input, HAS_ACTION) && asObject(valueOf(input))?.action !== undefined;
}

/** None for a call that only reads. A patch gives one for each of its files. */
export function actionsOf({ name: tool, input, action }: ToolUseBlock): Action[] {
  const name = bareName(tool);
  const fields = asObject(input) ?? {};
  if (name === 'apply_patch') return patchedFiles(input).map((text) => ({ kind: 'file', text }));
  if (action === 'file' || FILE_TOOLS.has(name)) {
    const text = firstText(fields, ['path', 'file_path', 'filePath', 'notebook_path']);
    return text === undefined ? [] : [{ kind: 'file', text }];
  }
  const command = action === 'command' || SHELL_TOOLS.has(name) ? commandIn(fields) : undefined;
  if (command !== undefined) return [{ kind: 'command', text: command }];
  const message = sentMessage(tool, input);
  return message ? [message] : [];
}

export function sentMessage(tool: string, input: unknown): Action | undefined {
  const fields = asObject(input);
  if (!fields) return undefined;
  const name = bareName(tool);
  const action = asText(fields.action)?.trim() ?? (name === 'message' ? 'send' : '');
  const to = firstText(fields, ['to', 'target', 'targets', 'channelId', 'sessionKey', 'label']);
  // Early releases have a tool for each channel, named after it.
  const isChannelTool = (action === 'sendMessage' || action === 'threadReply') && to !== undefined;
  if (!(name === 'sessions_send' || isChannelTool || (name === 'message' && SEND_ACTION.test(action))))
    return undefined;
  const attached = firstText(fields, ['media', 'mediaUrl', 'filePath', 'path']);
  const parts = [firstText(fields, ['message', 'content', 'text', 'caption']), attached && `[${attached}]`];
  const channel = name === 'message' ? firstText(fields, ['channel', 'provider']) : isChannelTool ? name : 'session';
  return defined({ kind: 'message', text: parts.filter(Boolean).join(' '), channel, to });
}

let last: { output: Text; heading: string } | undefined;

/** What Codex puts before all that a tool printed, or else the output's start. The decoder and the index both ask. */
export function headingOf(output: Text): string {
  if (last?.output === output) return last.heading;
  let start = startOf(output, USUAL_HEADING_LENGTH);
  if (!start.includes('\nOutput:\n')) start = startOf(output, MAX_HEADING_LENGTH);
  const end = HEADING_END.exec(start);
  last = { output, heading: end ? start.slice(0, end.index + end[0].length) : start };
  return last.heading;
}

/** The start of a tool's output that differs from run to run, although nothing has changed. */
export function receiptOf(output: Text): string {
  const at = RECEIPT_INITIALS.indexOf(firstCodeOf(output));
  if (at < 0 || !startsWith(output, RECEIPT_STARTS[at]!)) return '';
  return RECEIPT.exec(headingOf(output))?.[0] ?? '';
}

/** Such as `telegram 4242`. */
export function recipientOf({ channel, to }: Pick<Action, 'channel' | 'to'>): string {
  return [channel, to].filter(Boolean).join(' ') || 'this chat';
}

/** The main argument of a tool call, or all of them where it has none. */
export function describeInput(input: unknown): string {
  const fields = asObject(input);
  if (!fields) return typeof input === 'string' ? input : (JSON.stringify(input) ?? '');
  const main = commandIn(fields) ?? firstText(fields, MAIN_ARGUMENTS);
  return main ?? (Object.keys(fields).length === 0 ? '' : JSON.stringify(fields));
}

/** The same, but a sent message reads as one, and a patch is named by its files. */
export function describeCall(tool: string, input: unknown): string {
  const message = sentMessage(tool, input);
  if (message) return `to ${recipientOf(message)}: ${message.text}`;
  return (bareName(tool) === 'apply_patch' && patchedFiles(input).join(', ')) || describeInput(input);
}

/** A tool that an MCP server offers has the server's name in front. */
function bareName(tool: string): string {
  return (tool.startsWith('mcp__') ? tool.slice(tool.lastIndexOf('__') + 2) : tool).toLowerCase();
}

function commandIn({ command, cmd }: JsonObject): string | undefined {
  const given = command ?? cmd;
  return asText(Array.isArray(given) ? given.join(' ') : given);
}

function patchedFiles(input: unknown): string[] {
  const { changes, ...fields } = asObject(input) ?? {};
  if (Array.isArray(changes)) return changes.flatMap((change) => asText(asObject(change)?.path) ?? []);
  const patch = asText(input) ?? firstText(fields, ['input', 'patch', 'patchText']) ?? '';
  return [...patch.matchAll(PATCHED_FILE)].map(([, path]) => path!.trim());
}

function firstText(fields: JsonObject, names: string[]): string | undefined {
  for (const name of names) {
    const value = fields[name];
    const text = asText(typeof value === 'number' ? String(value) : Array.isArray(value) ? listText(value) : value);
    if (text !== undefined) return text;
  }
  return undefined;
}

function listText(values: unknown[]): string | undefined {
  return values.every((value) => typeof value !== 'object') ? values.join(', ') : undefined;
}
