// Writes text so that no Markdown reader takes it for markup.
import { safeLine, safeText } from '../text/terminal-text.js';

/** An underscore inside a word does nothing, and names are full of them. */
const MARKUP = /[\\`*[\]|~]|(?<![\p{L}\d])_|_(?![\p{L}\d])/gu;
const BLOCK_START = /^( *)(?=#+(?: |$)|[-+](?: |$)|[-=][-= ]*$)|^( *\d{1,9})(?=[.)](?: |$))/gm;

export function escapeText(text: string): string {
  return safeText(text)
    .replace(MARKUP, '\\$&')
    .replace(BLOCK_START, '$&\\')
    .replace(/&(?=#?\w{1,32};)/g, '&amp;')
    .replaceAll('<', '&lt;')
    .replace(/^( *)>/gm, '$1&gt;');
}

export function escapeLine(text: string): string {
  return escapeText(safeLine(text).trim());
}

/** A block that its own text cannot close. */
export function fence(text: string, language = ''): string {
  const body = safeText(text).trimEnd();
  const ticks = '`'.repeat(Math.max(3, longestTicks(body) + 1));
  return `${ticks}${/^[\w+#.-]+/.exec(language)?.[0] ?? ''}\n${body}\n${ticks}`;
}

/** Readers disagree on where a span ends, so one that would be markup if they did is written as plain text. */
export function codeSpan(text: string): string {
  const line = safeLine(text);
  return /[`|]|<[a-z/!?]|\][(:[]/i.test(line) || line.trim() === '' ? escapeText(line) : `\`${line}\``;
}

export function tableOf(head: string[], aligns: (string | null | undefined)[], rows: string[][]): string {
  const rule = aligns.map((align) => (align === 'right' ? '---:' : align === 'center' ? ':---:' : '---'));
  return [head, rule, ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function longestTicks(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}
