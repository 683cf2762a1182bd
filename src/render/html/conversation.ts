import type { Block } from '../../../transforms/events.js';
import { describeCall, recipientOf, sentMessage } from '../../../transforms/formats/tool-actions.js';
import type { Markup } from '../document.js';
import {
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
import { isPath, truncateArgument } from '../text/paths.js';
import { safeLine } from '../text/terminal-text.js';
import { Html, tag, type Content } from './html.js';
import { PAGE_END, pageStart } from './page.js';
import { codeBlock, diffBlock, htmlProse } from './prose.js';

/** Not SVG, which can hold script. */
const INLINE_IMAGE = /^image\/(?:png|jpeg|gif|webp|avif|bmp)$/;
const BASE64 = /^[A-Za-z\d+/=\s]+$/;
const GIST_WIDTH = 160;

const STYLE = `
main { max-width: 56rem; }
main > header { margin: 0 0 1.5rem; } * + header.session { margin-top: 4rem; }
.figures { display: flex; flex-wrap: wrap; gap: .4rem; margin: .7rem 0 0; padding: 0; list-style: none; font-size: .8rem; }
.figures + .note { margin-top: .5rem; }
.figures li { padding: .1rem .65rem; background: var(--card); border: 1px solid var(--line); border-radius: 1rem; }
article.card { margin: .7rem 0; padding-block: .7rem; }
article.user { margin-top: 1.6rem; background: color-mix(in srgb, var(--accent) 8%, var(--card));
  border-color: color-mix(in srgb, var(--accent) 35%, var(--card)); }
article > header { display: flex; flex-wrap: wrap; gap: 0 .7rem; align-items: baseline; color: var(--dim); font-size: .78rem; }
article { scroll-margin-top: 1rem; }
article:target { outline: 2px solid var(--accent); } details > blockquote { margin: .2rem 0 .6rem; color: inherit; }
h2 { margin: 0; color: var(--magenta); font-size: .85rem; }
.user h2 { color: var(--accent); } .assistant h2 { color: var(--green); }
.prose :is(p, ul, ol, blockquote, table) { margin: .45rem 0; }
.prose :is(h3, h4, h5, h6) { margin: .9rem 0 .3rem; font-size: 1rem; } .prose h3 { font-size: 1.15rem; }
.prose :is(ul, ol) { padding-left: 1.5rem; }
.prose table { display: block; overflow-x: auto; }
blockquote { padding-left: .8rem; border-left: 3px solid var(--line); color: var(--dim); }
code, pre { font: .82rem/1.5 var(--mono); }
.prose :not(pre) > code { padding: .1em .3em; background: color-mix(in srgb, var(--text) 8%, transparent); border-radius: 4px; }
pre { max-height: 32rem; margin: .45rem 0; padding: .6rem .75rem; overflow: auto; background: var(--sunk); border-radius: 6px; }
pre:not(.prose pre, .diff) { white-space: pre-wrap; }
.diff { display: grid; padding-inline: 0; } .diff span { padding-inline: .75rem; }
.added { color: var(--green); } .removed { color: var(--red); }
.added, .removed { background: color-mix(in srgb, currentColor 11%, transparent); }
img { display: block; max-width: 100%; max-height: 32rem; margin: .45rem 0; border-radius: 6px; }
details { margin: .4rem 0; padding: 0 .6rem; border: 1px solid var(--line); border-radius: 6px; }
summary { display: flex; gap: .55rem; align-items: baseline; padding: .3rem 0; cursor: pointer; font-size: .85rem; white-space: nowrap; }
summary::before { content: "▸"; color: var(--dim); } [open] > summary::before { content: "▾"; }
summary > * { overflow: hidden; text-overflow: ellipsis; }
.gist { flex: 1 1 0; color: var(--dim); }
.gist.path { direction: rtl; text-align: left; }
.steps { margin: .2rem 0; padding: 0 0 0 .5rem; border: 0; } .steps > summary { color: var(--dim); } .steps > summary:hover b { color: var(--text); }
.step, .steps > details { margin-left: .25rem; } .step { padding: .25rem 0 .25rem .9rem; border-left: 2px solid var(--line); font-size: .92rem; }
.step > .note:first-child { margin: 0; font-size: .72rem; } .step > details { background: var(--card); }
.thinking { border-style: dashed; color: var(--dim); }
.failed { border-color: color-mix(in srgb, var(--red) 45%, var(--card)); }
.marker { margin: .6rem 0; font-size: .8rem; text-align: center; }
@media print { pre { max-height: none; white-space: pre-wrap; } }
`;

export const htmlMarkup: Markup = {
  open: (title) => pageStart(title, STYLE),
  heading: ({ title, place, figures, split }) =>
    tag`<header class="session"><h1 dir="auto">${title}</h1><p class="note">${place.join(' · ')}</p>
<ul class="figures">${figures.map((figure) => tag`<li>${figure}</li>`)}</ul>${split.map((line) => tag`<p class="note">${line}</p>`)}</header>\n`
      .markup,
  message(part) {
    const { message, facts, turn } = part;
    const { role } = message;
    return tag`<article class="card ${(role === 'user' || role === 'assistant') && role}"${turn !== undefined && tag` id="turn-${turn}"`}>
<header><h2><bdi>${describeSpeaker(message)}</bdi></h2><span>${facts.join(' · ')}</span></header>${bodyOf(part)}</article>\n`
      .markup;
  },
  steps: ({ count, trouble, duration, tools }, steps) =>
    tag`<details class="steps"><summary><b>${count}</b>${trouble.map((fact) => tag` <span class="red">${fact}</span>`)} ${duration && tag`<span>${duration}</span>`}
<span class="gist">${gistOf(tools.join(', '))}</span></summary>\n${new Html(steps)}</details>\n`.markup,
  step: (part) =>
    tag`<div class="step"><p class="note">${stepFacts(part).join(' · ')}</p>${bodyOf(part)}</div>\n`.markup,
  exchange: (exchange) => exchangeOf(exchange).markup,
  notice({ title, text, isWarning }) {
    if (text) return folded('notice', title, text).markup;
    return tag`<p class="marker ${isWarning ? 'yellow' : 'dim'}">${title}</p>\n`.markup;
  },
  close: () => PAGE_END,
};

function bodyOf({ message, exchanges }: MessagePart): Content {
  const { command, errorMessage } = message;
  const { blocks, boilerplate } = splitBoilerplate(message);
  return [
    command !== undefined && codeBlock(`$ ${command}`),
    blocks.map((block) => blockOf(block, isWritten(message))),
    boilerplate !== undefined && folded('notice', BOILERPLATE_TITLE, boilerplate),
    errorMessage !== undefined && tag`<p class="red">${errorMessage}</p>`,
    exchanges.map(exchangeOf),
  ];
}

function blockOf(block: Block, isProse: boolean): Content {
  if (block.type === 'image' && INLINE_IMAGE.test(block.mimeType ?? '') && BASE64.test(block.data ?? '')) {
    return tag`<img alt="${describeBlock(block)}" src="data:${block.mimeType};base64,${block.data}">`;
  }
  const text = block.type === 'tool_use' ? '' : describeBlock(block);
  if (text.trim() === '') return undefined;
  if (block.type === 'thinking') return folded('thinking', 'thinking', text);
  if (block.type !== 'text') return tag`<p class="note">${text}</p>`;
  return isProse ? htmlProse(text) : codeBlock(text);
}

function exchangeOf({ call, result }: Exchange): Html {
  const outcome = result
    ? tag`<span class="${result.isError ? 'red' : 'green'}">${result.isError ? '✗' : '✓'} ${describeOutcome(result).join(' · ')}</span>`
    : tag`<span class="yellow">no result</span>`;
  const sent = call && sentMessage(call.name, call.input);
  if (sent) {
    const answer = result && !isDeliveryReceipt(call, result) && result.blocks.map((block) => blockOf(block, false));
    return tag`<details class="tool ${result?.isError && 'failed'}" open><summary><b>${call.name}</b>
<span class="gist">to ${recipientOf(sent)}</span>${outcome}</summary><blockquote>${htmlProse(sent.text)}</blockquote>${answer}</details>\n`;
  }
  const main = call ? describeCall(call.name, call.input) : '';
  const input = (call && describeArguments(call.input)) ?? main;
  const diff = result && diffOf(result);
  const body = [
    diff && diffBlock(diff),
    input && codeBlock(input),
    result?.blocks.map((block) => blockOf(block, false)),
  ];
  return tag`<details class="tool ${result?.isError && 'failed'}"><summary><b>${toolOf({ call, result })}</b>
<code class="gist ${isPath(main) && 'path'}"><bdi>${gistOf(main)}</bdi></code>${outcome}</summary>${body}</details>\n`;
}

function folded(kind: string, title: string, text: string): Html {
  return tag`<details class="${kind}"><summary><b>${title}</b></summary>${htmlProse(text)}</details>\n`;
}

function gistOf(text: string): string {
  return truncateArgument(safeLine(text.slice(0, GIST_WIDTH * 8)), GIST_WIDTH);
}
