// The results of Codex's tools. An output has no flag for failure, so that is read from its text.
import { build } from '../../fields/project.js';
import { ifMarked, isText, stringOf, valueOf } from '../../fields/span.js';
import { asObject, asText, defined, tryParse } from '../../json-fields.js';
import { newMessage, newResult, type LazyBlock, type LazyMessage, type LazyResult } from '../../lazy-events.js';
import { contentText } from '../../rules/content.js';
import type { Reading } from '../format.js';
import { headingOf } from '../tool-actions.js';
import { decodeContent, textBlocks } from './content.js';
import { CHANGE, WRAPPED_OUTPUT, type Payload, type Run } from './fields.js';

const EXIT_CODE = /^(?:Process exited with code|Exit code:) (-?\d+)/m;
const FAILURE =
  /^(?:Script failed|apply_patch verification failed|aborted by user|(?:exec command|patch) rejected|failed to parse function arguments|unsupported call)/;
const REFUSED_PATCH = /^Script error:\n(apply_patch verification failed[^]*)/m;

/** The calls that a script makes have ids of this form, and are stored only as events. */
export const SCRIPT_CALL = 'exec-';

export function decodeOutput(
  { call_id: id, output }: Payload,
  diff: string | undefined,
  keepsImages: boolean,
): LazyResult {
  const stored = output?.[0]?.self;
  const json = isText(stored) ? ifMarked(stored, '{') : '';
  const wrapped = json.startsWith('{"output":') ? build(WRAPPED_OUTPUT, tryParse(json)) : undefined;
  if (wrapped?.metadata && wrapped.output !== undefined) {
    const { exit_code: exitCode } = wrapped.metadata;
    return newResult(id, Boolean(exitCode), textBlocks(wrapped.output), detailsOf(exitCode, diff));
  }

  const blocks = decodeContent(output, keepsImages);
  const heading = blocks[0]?.type === 'text' ? headingOf(blocks[0].text) : '';
  const stated = EXIT_CODE.exec(heading)?.[1];
  const exitCode = stated === undefined ? undefined : Number(stated);
  return newResult(id, Boolean(exitCode) || FAILURE.test(heading), blocks, detailsOf(exitCode, diff));
}

/** A call that a script made, and its result. Undefined for an item that ran no tool. */
export function decodeScriptCall(run: Run, reading: Reading): [LazyMessage, LazyResult] | undefined {
  const { id = '', status, success, exit_code: exitCode } = run;
  const described = describeRun(run, reading.imageData);
  if (!described) return undefined;
  const { name, input, blocks } = described;
  const call = newMessage('assistant', [{ type: 'tool_use', id, name, input, wrapper: 'exec' }]);
  call.id = id;
  call.stopReason = 'toolUse';
  call.synthetic = true;
  const isError = Boolean(exitCode) || success === false || status === 'failed' || status === 'declined';
  const result = newResult(id, isError, blocks, detailsOf(exitCode, diffOf(run, reading)));
  result.id = `${stringOf(id)}:result`;
  return [call, result];
}

/** A patch that does not apply leaves no event, only the error that ends its script. */
export function refusedPatchIn({ toolUseId, isError, blocks }: LazyResult): Run | undefined {
  const stderr = isError ? REFUSED_PATCH.exec(contentText(blocks.slice(1)))?.[1] : undefined;
  return stderr
    ? { type: 'FileChange', id: `${SCRIPT_CALL}${stringOf(toolUseId)}`, status: 'failed', stderr }
    : undefined;
}

function describeRun(
  run: Run,
  keepsImages: boolean,
): { name: string; input: unknown; blocks: LazyBlock[] } | undefined {
  if (run.type === 'CommandExecution') {
    const command = valueOf(run.command);
    const isInShell = Array.isArray(command) && command.length === 3 && /^-l?c$/.test(asText(command[1]) ?? '');
    return {
      name: 'exec_command',
      input: { command: isInShell ? command[2] : command },
      blocks: textBlocks(run.aggregated_output),
    };
  }
  if (run.type === 'FileChange') {
    const paths = Object.keys(asObject(valueOf(run.changes)) ?? {});
    const input = paths.length > 1 ? { paths } : defined({ path: paths[0] });
    return { name: 'apply_patch', input, blocks: textBlocks(run.stdout, run.stderr) };
  }
  if (run.tool === undefined) return undefined;
  const output = run.content_items ?? run.result?.content;
  const blocks = output ? decodeContent(output, keepsImages) : textBlocks(run.error?.message);
  return { name: run.tool, input: run.arguments ?? {}, blocks };
}

export function diffOf({ changes }: Run, { isCounting }: Reading): string | undefined {
  if (isCounting) return undefined;
  const files = Object.entries(asObject(valueOf(changes)) ?? {}).map(([path, change]) => {
    const { type, unified_diff: diff, content = '' } = build(CHANGE, change);
    const sign = type === 'delete' ? '-' : '+';
    return { path, diff: diff?.trimEnd() ?? sign + content.trimEnd().replaceAll('\n', `\n${sign}`) };
  });
  return files.length <= 1 ? files[0]?.diff : files.map(({ path, diff }) => `+++ ${path}\n${diff}`).join('\n');
}

function detailsOf(exitCode: number | undefined, diff: string | undefined): unknown {
  if (diff !== undefined) return defined({ exitCode, diff });
  return exitCode === undefined ? undefined : { exitCode };
}
