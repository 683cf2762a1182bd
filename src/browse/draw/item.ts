// One message or marker, as lines.
import type { Block, MessageEvent, ToolResultEvent, ToolUseBlock } from '../../../transforms/events.js';
import { describeCall } from '../../../transforms/formats/tool-actions.js';
import {
  blocksText,
  describeArguments,
  describeBlock,
  describeMarker,
  describeOutcome,
  describeReply,
  describeSpeaker,
  diffOf,
  isWritten,
} from '../../render/event-wording.js';
import { plural } from '../../render/figures.js';
import { BOILERPLATE_TITLE, splitBoilerplate } from '../../render/folding.js';
import { isPath, truncateArgument } from '../../render/text/paths.js';
import { safeLine, widthOf } from '../../render/text/terminal-text.js';
import { diffLines, proseLines } from '../../render/text/prose.js';
import { paint, type Style } from '../../render/text/screen.js';
import { indented, plainLines, span, type Canvas } from '../../render/text/styled-text.js';
import type { Item } from '../data/transcript.js';
import { fitLine, spread } from './line.js';

/** How much of a text is laid out: a key has to be answered while it is. */
const LIMITS = {
  note: { lines: 3, length: 300 },
  message: { lines: 120, length: 10_000 },
  unfolded: { lines: 5000, length: 200_000 },
};
const SPEAKER_STYLES: Record<string, Style> = { user: 'cyan', assistant: 'green' };

type Draw = (canvas: Canvas, text: string) => string[];

const dimLines: Draw = (canvas, text) => plainLines(canvas, text, 'dim');

export class ItemView {
  readonly #canvas: Canvas;
  readonly #isUnfolded: boolean;

  constructor(canvas: Canvas, isUnfolded: boolean) {
    this.#canvas = canvas;
    this.#isUnfolded = isUnfolded;
  }

  lines({ event, results }: Item): string[] {
    switch (event.type) {
      case 'message':
        return event.repeat && !this.#isUnfolded ? this.#marker(event.repeat) : this.#message(event, results);
      case 'tool_result':
        return this.#exchange({ type: 'tool_use', id: '', name: event.toolName ?? 'tool', input: undefined }, event);
      case 'custom_message':
        return this.#marker(event.customType ?? 'note', blocksText(event.blocks));
      case 'diagnostic':
        return plainLines(this.#canvas, `! line ${event.line}: ${event.message}`, 'yellow');
      default:
        return this.#marker(describeMarker(event) ?? '', 'summary' in event ? event.summary : undefined);
    }
  }

  #marker(title: string, text = ''): string[] {
    return [fitLine(this.#canvas, [span(`── ${title}`, 'blue')]), ...this.#text(text, '  ', dimLines, 'note')];
  }

  #message(message: MessageEvent, results: Item['results']): string[] {
    const { timestamp, role, command, errorMessage = '' } = message;
    const { blocks, boilerplate } = this.#isUnfolded ? { blocks: message.blocks } : splitBoilerplate(message);
    const time = timestamp === undefined ? [] : [this.#canvas.calendar.format(Date.parse(timestamp))];
    const speaker = span(`● ${describeSpeaker(message)}`, 'bold', SPEAKER_STYLES[role] ?? 'magenta');
    return [
      fitLine(this.#canvas, [speaker, span(`  ${[...time, ...describeReply(message)].join(' · ')}`, 'dim')]),
      ...this.#text(command === undefined ? '' : `$ ${command}`, '  ', plainLines, 'note'),
      ...blocks.flatMap((block, at) => this.#block(block, results.get(at), isWritten(message))),
      ...(boilerplate ? [fitLine(this.#canvas, [span(`  … ${BOILERPLATE_TITLE} (Enter)`, 'dim')])] : []),
      ...this.#text(errorMessage, '  ', (canvas, text) => plainLines(canvas, text, 'red'), 'note'),
    ];
  }

  #block(block: Block, result: ToolResultEvent | undefined, isProse: boolean): string[] {
    if (block.type === 'tool_use') return this.#exchange(block, result);
    const text = describeBlock(block);
    if (block.type !== 'thinking')
      return this.#text(text, '  ', isProse ? proseLines : plainLines, isProse ? 'message' : 'note');
    if (this.#isUnfolded) return this.#text(text, '  ┆ ', dimLines);
    return text.trim() === '' ? [] : [fitLine(this.#canvas, [span(`  ┆ thinking: ${text.trimStart()}`, 'dim')])];
  }

  #exchange({ name, input }: ToolUseBlock, result: ToolResultEvent | undefined): string[] {
    const outcome = result
      ? span(`${result.isError ? '✗' : '✓'} ${describeOutcome(result).join(' · ')}`, result.isError ? 'red' : 'green')
      : span('… no result', 'yellow');
    const [start, argument] = [`  ${this.#isUnfolded ? '▾' : '▸'} ${name} `, describeCall(name, input)];
    const room = this.#canvas.width - widthOf(start + outcome.text) - 1;
    const call = [
      span(start, 'yellow'),
      span(isPath(argument) ? truncateArgument(safeLine(argument), room) : argument),
    ];
    const heading = spread(this.#canvas, call, [outcome]);
    if (!this.#isUnfolded) return [heading];
    return [
      heading,
      ...this.#text(describeArguments(input) ?? '', '    ', plainLines),
      ...this.#text(blocksText(result?.blocks ?? []), '    │ ', dimLines),
      ...this.#text((result && diffOf(result)) ?? '', '    │ ', diffLines),
    ];
  }

  #text(text: string, margin: string, draw: Draw, kind: keyof typeof LIMITS = 'unfolded'): string[] {
    if (text.trim() === '') return [];
    const limit = LIMITS[this.#isUnfolded ? 'unfolded' : kind];
    return indented(this.#canvas, paint(this.#canvas, 'dim', margin), (inner) => {
      const start = this.#isUnfolded ? startNearMatch(text, inner.highlight, limit) : 0;
      const shown = headOf(text.slice(start), limit);
      const rest = text.slice(start + shown.length).trim();
      const note = (words: string): string => fitLine(inner, [span(`… ${words}`, 'dim')]);
      return [
        ...(start > 0 ? [note(plural(countLines(text.slice(0, start)), 'earlier line'))] : []),
        ...draw(inner, shown),
        ...(rest === ''
          ? []
          : [note(`${plural(countLines(rest), 'more line')} (${this.#isUnfolded ? 'w saves all' : 'Enter'})`)]),
      ];
    });
  }
}

function headOf(text: string, { lines, length }: typeof LIMITS.note): string {
  return text.slice(0, length).split('\n', lines).join('\n');
}

/** A text too long to lay out is shown from its first match, if that would be cut off. */
function startNearMatch(text: string, pattern: RegExp | undefined, limit: typeof LIMITS.note): number {
  const match = pattern ? text.search(pattern) : -1;
  if (match < headOf(text, limit).length) return 0;
  return Math.max(text.lastIndexOf('\n', match) + 1, match - LIMITS.note.length);
}

function countLines(text: string): number {
  let count = 1;
  for (let at = text.indexOf('\n'); at >= 0 && at < text.length - 1; at = text.indexOf('\n', at + 1)) count++;
  return count;
}
