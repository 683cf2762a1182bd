// The outputs of Codex's tools. An output has no flag for failure, so that is read from its text.
import { build } from '../../fields/project.js';
import { ifMarked, isJsonObject, isText, stringOf } from '../../fields/span.js';
import { asObject, asText, defined, tryParse } from '../../json-fields.js';
import { newResult, type LazyBlock, type LazyResult } from '../../lazy-events.js';
import { contentText } from '../../rules/content.js';
import { headingOf } from '../tool-actions.js';
import { decodeContent, textBlocks } from './content.js';
import { FLAGGED_OUTPUT, FOUND_TOOLS, WRAPPED_OUTPUT, type Payload, type Run } from './fields.js';

const EXIT_CODE = /^(?:Process exited with code|Exit code:) (-?\d+)/m;
const FAILURE = new RegExp(
  `^(?:${[
    'Script failed',
    'apply_patch verification failed',
    String.raw`(?:Wall time: [^\n]*\n)?aborted(?: by user|$)`,
    '(?:exec command|patch) rejected',
    '(?:exec_command|write_stdin|collab spawn|collab tool) failed',
    '(?:execution|tool call) error: ',
    'failed to parse function arguments',
    'unsupported (?:custom tool )?call',
    'unable to (?:locate|read|process) image',
    'image path `[^`]*` is not a file',
    'view_image is not allowed',
  ].join('|')})`,
);
const REFUSED_PATCH = /^Script error:\n(apply_patch verification failed[^]*)/m;

/** The calls that a script makes have ids of this form, and are stored only as events. */
export const SCRIPT_CALL = 'exec-';

export function decodeOutput(item: Payload, diff: string | undefined, keepsImages: boolean): LazyResult {
  const { call_id: id, output } = item;
  if (item.type === 'tool_search_output')
    return newResult(id, false, namesIn(build(FOUND_TOOLS, item.self).tools), undefined);
  const stored = output?.[0]?.self;
  const json = isText(stored) ? ifMarked(stored, '{') : '';
  const wrapped = json.startsWith('{"output":') ? build(WRAPPED_OUTPUT, tryParse(json)) : undefined;
  if (wrapped?.metadata && wrapped.output !== undefined) {
    const { exit_code: exitCode } = wrapped.metadata;
    return newResult(id, Boolean(exitCode), textBlocks(wrapped.output), detailsOf(exitCode, diff));
  }
  const flagged = output?.[0]?.text === undefined && isJsonObject(stored) ? build(FLAGGED_OUTPUT, stored) : undefined;
  if (flagged?.content !== undefined)
    return newResult(id, flagged.success === false, textBlocks(flagged.content), undefined);

  const blocks = decodeContent(output, keepsImages);
  const heading = headingIn(blocks);
  const stated = EXIT_CODE.exec(heading)?.[1];
  const exitCode = stated === undefined ? undefined : Number(stated);
  // Older releases store an MCP server's whole answer.
  const isRefused =
    json.startsWith('{"content":') && json.includes('"isError"') && asObject(tryParse(json))?.isError === true;
  return newResult(id, Boolean(exitCode) || isRefused || FAILURE.test(heading), blocks, detailsOf(exitCode, diff));
}

/** Whether the output itself says how its call went. */
export function statesOutcome({ isError, details, blocks }: LazyResult): boolean {
  return isError || details !== undefined || headingIn(blocks).startsWith('Script ');
}

/** A patch that does not apply leaves no event, only the error that ends its script. */
export function refusedPatchIn({ toolUseId, isError, blocks }: LazyResult): Run | undefined {
  const stderr = isError ? REFUSED_PATCH.exec(contentText(blocks.slice(1)))?.[1] : undefined;
  return stderr
    ? { type: 'FileChange', id: `${SCRIPT_CALL}${stringOf(toolUseId)}`, status: 'failed', stderr }
    : undefined;
}

export function detailsOf(exitCode: number | undefined, diff: string | undefined): unknown {
  if (diff !== undefined) return defined({ exitCode, diff });
  return exitCode === undefined ? undefined : { exitCode };
}

function headingIn([first]: LazyBlock[]): string {
  return first?.type === 'text' ? headingOf(first.text) : '';
}

/** A namespace has its tools inside it. */
function namesIn(
  tools: { name: string | undefined; tools: { name: string | undefined }[] | undefined }[] = [],
): LazyBlock[] {
  return textBlocks(...tools.flatMap((tool) => [tool, ...(tool.tools ?? [])]).map(({ name }) => asText(name)));
}
