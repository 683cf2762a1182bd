// Markup is built with this one template, which escapes whatever is not markup already.
import { safeText } from '../text/terminal-text.js';

export class Html {
  readonly markup: string;

  constructor(markup: string) {
    this.markup = markup;
  }
}

export type Content = Html | string | number | false | undefined | Content[];

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };

/** Not named `html`, since formatters lay such a template out anew, and white space counts in `<pre>`. */
export function tag(strings: TemplateStringsArray, ...contents: Content[]): Html {
  return new Html(strings.reduce((markup, next, at) => markup + markupOf(contents[at - 1]) + next));
}

/** A path breaks after a slash, and not within a folder's name. */
export function breakable(name: string): Content {
  return name.split(/(?<=[/\\])/).map((piece) => tag`${piece}<wbr>`);
}

function markupOf(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(markupOf).join('');
  if (content === false || content === undefined) return '';
  return safeText(String(content)).replace(/[&<>"']/g, (character) => ENTITIES[character]!);
}
