// The results of the tools that Claude Code ran.
import { build } from '../../fields/project.js';
import { needleOf } from '../../fields/scanner.js';
import { isJsonObject, isText, mayHold, startOf, startsWith, valueOf } from '../../fields/span.js';
import type { JsonObject } from '../../json-fields.js';
import { newResult, type LazyBlock, type LazyResult } from '../../lazy-events.js';
import type { Reading } from '../format.js';
import { decodeContent, passOn } from './content.js';
import { PATCH, TOOL_REFERENCE, type Content, type Line } from './fields.js';

const EXIT_CODE = /^(?:Error: )?Exit code (\d+)/;
const EXIT_CODE_LENGTH = 40;
const HAS_PATCH = needleOf('structuredPatch');

export function decodeResult(block: Content, outcome: Line['toolUseResult'], reading: Reading): LazyResult {
  const blocks = decodeContent(block.content, reading);
  let hasImage = false;
  for (let at = 0; at < blocks.length; at++) {
    const stored = blocks[at]!;
    hasImage ||= stored.type === 'image';
    // A search for tools answers with their names.
    const name = stored.type === 'unknown' ? build(TOOL_REFERENCE, stored.block).tool_name : undefined;
    if (name) blocks[at] = { type: 'text', text: name };
  }
  // The details only repeat an image.
  const stored = hasImage ? undefined : passOn(outcome?.self, reading);
  const isError = block.is_error === true || hasFailed(outcome, blocks[0]);
  return newResult(block.tool_use_id, isError, blocks, reading.isCounting ? stored : detailsOf(stored));
}

/** Some tools report a failure in their own result, and leave `is_error` unset. */
function hasFailed(outcome: Line['toolUseResult'], first: LazyBlock | undefined): boolean {
  if (first?.type === 'text' && startsWith(first.text, '<tool_use_error>')) return true;
  if (!outcome) return false;
  const { self, is_error: isFlagged, isError, interrupted, success, status } = outcome;
  if (isFlagged || isError || interrupted || success === false || status === 'failed' || status === 'error')
    return true;
  return isText(self) && startsWith(self, 'Error: ');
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
