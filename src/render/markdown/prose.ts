// Re-serializes untrusted Markdown from its tokens. Formatting is kept; HTML, images and unclosed blocks are not.
import type { MarkedToken, Token, Tokens } from 'marked';
import { isSafeLink, pathNote, readProse } from '../prose.js';
import { codeSpan, escapeText, fence, tableOf } from './escape.js';

/** The document's own headings are of the first two levels, and no text can pass for one. */
const HEADING_SHIFT = 2;

export function markdownProse(text: string): string {
  const tokens = readProse(text);
  return tokens ? blocks(tokens) : fence(text);
}

export function quote(markdown: string): string {
  return markdown.replace(/^/gm, '> ');
}

function blocks(tokens: Token[], gap = '\n\n'): string {
  return (tokens as MarkedToken[]).map(block).filter(Boolean).join(gap);
}

function block(token: MarkedToken): string {
  switch (token.type) {
    case 'space':
    case 'checkbox':
      return '';
    case 'code':
      return fence(token.text, token.lang);
    case 'heading':
      return `${'#'.repeat(Math.min(6, token.depth + HEADING_SHIFT))} ${oneLine(token.tokens)}`;
    case 'hr':
      return '***';
    case 'blockquote':
      return quote(blocks(token.tokens));
    case 'list':
      return token.items.map((item, at) => listItem(token, item, at)).join(token.loose ? '\n\n' : '\n');
    case 'table': {
      const cells = (row: Tokens.TableCell[]): string[] => row.map((cell) => oneLine(cell.tokens));
      return tableOf(cells(token.header), token.align, token.rows.map(cells));
    }
    default:
      return 'tokens' in token && token.tokens ? inline(token.tokens) : escapeText(token.raw.trim());
  }
}

function listItem(list: Tokens.List, item: Tokens.ListItem, at: number): string {
  const bullet = list.ordered ? `${Number(list.start) + at}. ` : '- ';
  const box = item.task ? `[${item.checked ? 'x' : ' '}] ` : '';
  // A fence is safe only where every reader sees one, so it starts a line, after a blank one.
  const hasFence = item.tokens.some(({ type }) => type === 'code');
  const body = blocks(item.tokens, item.loose || hasFence ? '\n\n' : '\n').trimStart();
  return bullet + `${body.startsWith('```') ? '' : box}${body}`.replaceAll('\n', `\n${' '.repeat(bullet.length)}`);
}

function oneLine(tokens: Token[]): string {
  return inline(tokens).replace(/ *\n/g, ' ');
}

function inline(tokens: Token[]): string {
  // A `!` that comes to stand before a link would make it an image.
  return (tokens as MarkedToken[])
    .map(span)
    .reduce((text, next) => (next.startsWith('[') ? text.replace(/!$/, '\\!') : text) + next, '');
}

function span(token: MarkedToken): string {
  switch (token.type) {
    case 'strong':
      return `**${inline(token.tokens)}**`;
    case 'em':
      return `*${inline(token.tokens)}*`;
    case 'del':
      return `~~${inline(token.tokens)}~~`;
    case 'codespan':
      return codeSpan(token.text);
    case 'br':
      return '  \n';
    case 'checkbox':
      return '';
    case 'link':
    case 'image': {
      if (!isSafeLink(token.href)) return escapeText(token.text + pathNote(token.href, token.text));
      if (token.raw === token.text) return escapeText(token.raw);
      const label = token.type === 'image' ? escapeText(`image: ${token.text}`) : inline(token.tokens);
      return `[${label}](${token.href.replace(/[\s()<>\\`|"]/g, percentEncode)})`;
    }
    default:
      return escapeText('text' in token ? token.text : token.raw);
  }
}

function percentEncode(character: string): string {
  return Buffer.from(character).toString('hex').toUpperCase().replace(/../g, '%$&');
}
