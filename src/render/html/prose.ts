import { Marked } from 'marked';
import { isSafeLink, pathNote, readProse } from '../prose.js';
import { safeText } from '../text/terminal-text.js';
import { Html, tag, type Content } from './html.js';

const writer = new Marked({
  renderer: {
    link({ href, text, tokens }) {
      return tag`${linkTo(href, new Html(this.parser.parseInline(tokens)))}${pathNote(href, text)}`.markup;
    },
    // Loading it would tell its host who reads the page.
    image: ({ href, text }) => linkTo(href, `[image${text ? `: ${text}` : ''}]`).markup,
    code: ({ text, lang }) => (lang === 'diff' ? diffBlock(text) : codeBlock(text)).markup,
    // The page's own headings are of the first two levels.
    heading({ depth, tokens }) {
      const level = Math.min(6, depth + 2);
      return `<h${level}>${this.parser.parseInline(tokens)}</h${level}>\n`;
    },
  },
});

const DIFF_CLASSES: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'cyan' };

export function htmlProse(text: string): Html {
  const tokens = readProse(text);
  return tokens ? tag`<div class="prose" dir="auto">${withoutControls(writer.parser(tokens))}</div>` : codeBlock(text);
}

/** A numeric entity can name a control character. The lexer decodes some, and a browser would decode the rest. */
function withoutControls(markup: string): Html {
  const checked = markup.replace(/&#(x[\da-f]+|\d+);?/gi, (entity, number: string) => {
    const code = Number(number.replace(/^x/i, '0x'));
    const character = code > 0x10ffff ? '' : String.fromCodePoint(code);
    return safeText(character) === character ? entity : safeText(character);
  });
  return new Html(safeText(checked));
}

export function codeBlock(text: string): Html {
  return tag`<pre><code>${text.trimEnd()}</code></pre>`;
}

export function diffBlock(diff: string): Html {
  const lines = diff.trimEnd().split(/\r?\n/);
  return tag`<pre class="diff">${lines.map((line) => tag`<span class="${DIFF_CLASSES[line.charAt(0)]}">${line}\n</span>`)}</pre>`;
}

function linkTo(href: string, label: Content): Html {
  return isSafeLink(href) ? tag`<a href="${href}" rel="noopener noreferrer nofollow">${label}</a>` : tag`${label}`;
}
