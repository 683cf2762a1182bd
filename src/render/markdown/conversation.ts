import type { Block } from '../../../transforms/events.js';
import { describeCall, recipientOf, sentMessage } from '../../../transforms/formats/tool-actions.js';
import type { Exchange, Markup } from '../document.js';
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
import { safeLine, truncate } from '../text/terminal-text.js';
import { codeSpan, escapeLine, fence } from './escape.js';
import { markdownProse, quote } from './prose.js';

const ARGUMENT_WIDTH = 100;

export const markdownMarkup: Markup = {
  open: () => '',
  heading: ({ title, place, figures, split }) =>
    parts(`# ${escapeLine(title)}`, facts(place), facts(figures), facts(split)),
  message(message, about, exchanges) {
    const { command, errorMessage } = message;
    const { blocks, boilerplate } = splitBoilerplate(message);
    const said = parts(
      `## ${escapeLine(describeSpeaker(message))}`,
      facts(about),
      command !== undefined && fence(`$ ${command}`),
      ...blocks.map((block) => blockOf(block, isWritten(message))),
      boilerplate !== undefined && `*… and ${BOILERPLATE_TITLE}*`,
      errorMessage !== undefined && `**Error:** ${escapeLine(errorMessage)}`,
    );
    return said + exchanges.map(exchangeOf).join('');
  },
  exchange: exchangeOf,
  notice: (title, text, isWarning) =>
    parts(`*${isWarning ? '⚠' : '──'} ${escapeLine(title)}*`, text && quote(markdownProse(text))),
  close: () => '',
};

function blockOf(block: Block, isProse: boolean): string {
  const text = block.type === 'tool_use' ? '' : describeBlock(block);
  if (text.trim() === '') return '';
  if (block.type === 'thinking') return quote(`*Thinking*\n\n${markdownProse(text)}`);
  if (block.type !== 'text') return escapeLine(text);
  return isProse ? markdownProse(text) : fence(text);
}

function exchangeOf({ call, result }: Exchange): string {
  const name = `**▸ ${escapeLine(call?.name ?? result?.toolName ?? 'tool')}**`;
  const sent = call && sentMessage(call.name, call.input);
  const argument = sent
    ? escapeLine(`to ${recipientOf(sent)}`)
    : call && codeSpan(truncate(safeLine(describeCall(call.name, call.input)), ARGUMENT_WIDTH));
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
