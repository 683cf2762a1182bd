import type { Block } from '../../../transforms/events.js';
import { describeCall, recipientOf, sentMessage } from '../../../transforms/formats/tool-actions.js';
import type { Markup } from '../document.js';
import {
  blocksText,
  describeArguments,
  describeBlock,
  describeOutcome,
  describeSpeaker,
  diffOf,
  isDeliveryReceipt,
  isWritten,
} from '../event-wording.js';
import { BOILERPLATE_TITLE, splitBoilerplate } from '../folding.js';
import { stepFacts, toolOf, type Exchange, type MessagePart } from '../steps.js';
import { truncateArgument } from '../text/paths.js';
import { safeLine } from '../text/terminal-text.js';
import { codeSpan, escapeLine, fence } from './escape.js';
import { markdownProse, quote } from './prose.js';

const ARGUMENT_WIDTH = 100;

export const markdownMarkup: Markup = {
  open: () => '',
  heading: ({ title, place, figures, split }) =>
    parts(`# ${escapeLine(title)}`, facts(place), facts(figures), facts(split)),
  message: (part) => parts(`## ${escapeLine(describeSpeaker(part.message))}`, facts(part.facts)) + bodyOf(part),
  // Markdown has no fold of its own. The summary is raw HTML, so no text of the transcript goes into it.
  steps: ({ count, trouble, duration }, steps) =>
    `<details>\n<summary>${[count, ...trouble, duration].filter(Boolean).join(' · ')}</summary>\n\n${steps}</details>\n\n`,
  step: (part) => parts(facts(stepFacts(part))) + bodyOf(part),
  exchange: exchangeOf,
  notice: ({ title, text, isWarning }) =>
    parts(`*${isWarning ? '⚠' : '──'} ${escapeLine(title)}*`, text && quote(markdownProse(text))),
  close: () => '',
};

function bodyOf({ message, exchanges }: MessagePart): string {
  const { command, errorMessage } = message;
  const { blocks, boilerplate } = splitBoilerplate(message);
  const said = parts(
    command !== undefined && fence(`$ ${command}`),
    ...blocks.map((block) => blockOf(block, isWritten(message))),
    boilerplate !== undefined && `*… and ${BOILERPLATE_TITLE}*`,
    errorMessage !== undefined && `**Error:** ${escapeLine(errorMessage)}`,
  );
  return said + exchanges.map(exchangeOf).join('');
}

function blockOf(block: Block, isProse: boolean): string {
  const text = block.type === 'tool_use' ? '' : describeBlock(block);
  if (text.trim() === '') return '';
  if (block.type === 'thinking') return quote(`*Thinking*\n\n${markdownProse(text)}`);
  if (block.type !== 'text') return escapeLine(text);
  return isProse ? markdownProse(text) : fence(text);
}

function exchangeOf({ call, result }: Exchange): string {
  const name = `**▸ ${escapeLine(toolOf({ call, result }))}**`;
  const sent = call && sentMessage(call.name, call.input);
  const argument = sent
    ? escapeLine(`to ${recipientOf(sent)}`)
    : call && codeSpan(truncateArgument(safeLine(describeCall(call.name, call.input)), ARGUMENT_WIDTH));
  const outcome = result ? `${result.isError ? '✗' : '✓'} ${describeOutcome(result).join(' · ')}` : 'no result';
  const input = call && !sent && describeArguments(call.input);
  const output = result && !(call && isDeliveryReceipt(call, result)) && blocksText(result.blocks).trimEnd();
  const diff = result && diffOf(result);
  return parts(
    [name, argument, '·', outcome].filter(Boolean).join(' '),
    sent?.text && quote(markdownProse(sent.text)),
    input && fence(input),
    output && fence(output),
    diff && fence(diff, 'diff'),
  );
}

function facts(list: string[]): string {
  return list.length > 0 ? `*${escapeLine(list.join(' · '))}*` : '';
}

function parts(...list: (string | false | undefined)[]): string {
  return list.map((part) => (part ? `${part}\n\n` : '')).join('');
}
