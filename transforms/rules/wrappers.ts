// Separates a prompt's own text from the wrappers that a program put around it. Programs add new tags with each
// release, so a wrapper is recognized by its form and position, not by a list of names.
import { needleOf } from '../fields/scanner.js';
import { mayHold, stringOf } from '../fields/span.js';
import type { LazyBlock } from '../lazy-events.js';

export interface PromptParts {
  /** What was asked, with any images. Empty where a program wrote the whole message. */
  words: LazyBlock[];
  context: LazyBlock[];
  /** The words came in a wrapper that names their sender, as another agent's do. */
  isRelayed: boolean;
}

/** Who wrote a message, where its log says. It settles one that is nothing but tagged text. */
export type Author = 'person' | 'program';

interface Element {
  name: string;
  attributes: string;
  inner: string;
  start: number;
  end: number;
}

const HAS_TAG = needleOf('<');
const HAS_HEADING = needleOf('# ');
const OPENING_TAG = /<([A-Za-z][\w.:-]{0,63})(\s(?:[^<>"]|"[^"]{0,2000}"){0,2000}?)?(\/?)>/y;
const CLOSING_TAG = /^<\/([\w.:-]+)(?:\s[^<>]*)?>$/;
/** Codex puts these around an image, each in a block of its own. */
const IMAGE_MARK = /^<\/?image\b[^<>]*>$/;
/** Editors list files and selections under headings, and the words under a last one. */
const REQUEST_HEADING = /^#+ My request(?: for [\w ]{1,30})?:\s*/m;
const INSTRUCTIONS_HEADING = /^\s*# \S+\.md instructions\b/;

/** Programs name their tags in several small words. HTML, JSX and most typed tags have one word, or capitals. */
const COMPOUND_NAME = /^[a-z][a-z\d]*(?:[_-][a-z\d]+)+$/;
/** Words with which a program speaks of itself. */
const PROGRAM_NAME =
  /(?:^|[_-])(?:system|ide|editor|internal|environment|context|reminder|notification|hook|caveat|boilerplate)s?(?:$|[_-])/;
/** Such a wrapper holds the words, and is not beside them. */
const CARRIER_NAME = /[_-](?:message|query|request|prompt|input|task)$|^pasted[_-]/;
const SENDER = /\s(?:from|sender|source|\w+_id)=/;
/** Signs of a web component, whose name is a compound too: a library's prefix, a template's attributes, or HTML inside. */
const COMPONENT_NAME =
  /^(?:[a-z]{1,2}|app|ion|mat|van)-|-(?:button|card|dialog|icon|input|item|list|menu|modal|provider|view)$/;
const TEMPLATE_ATTRIBUTE = /\s(?:class|className|style|slot|on\w+|v-[\w:-]+|[:@*[(][^\s=]+)=/;
const HTML_INSIDE = /^\s*<(?:div|span|[abip]|h[1-6]|[ou]l|li|img|button|input|template|slot)[\s>]/;

/** More than any program puts on one side. It bounds the work on hostile text. */
const MAX_WRAPPERS = 64;

/**
 * Blocks that hold no wrapper are given back as they are, with their text unbuilt. `ownTags` matches the names of tags
 * that the caller reads itself, which stay among the words.
 */
export function splitPrompt(blocks: LazyBlock[], author?: Author, ownTags?: RegExp): PromptParts {
  if (!blocks.some(mayBeWrapped)) return { words: blocks, context: [], isRelayed: false };
  const hasImage = blocks.some(({ type }) => type === 'image');
  const isWrapper = ({ name }: Element): boolean => !ownTags?.test(name);
  const parts = splitBlocks(blocks, hasImage, author === 'program' && !hasImage, isWrapper);
  if (author === 'program' || parts.words.some(({ type }) => type === 'text')) return parts;
  // With no words beside it, tagged text is more likely the prompt itself.
  const isProgramMade = (element: Element): boolean =>
    author !== 'person' && isWrapper(element) && PROGRAM_NAME.test(element.name);
  return parts.context.length === 0 ? parts : splitBlocks(blocks, hasImage, false, isProgramMade);
}

function mayBeWrapped(block: LazyBlock): boolean {
  if (block.type !== 'text' || !(mayHold(block.text, HAS_TAG) || mayHold(block.text, HAS_HEADING))) return false;
  // A wrapper stands at either end.
  const text = stringOf(block.text).trim();
  return text.startsWith('<') || text.startsWith('#') || text.endsWith('>');
}

function splitBlocks(
  blocks: LazyBlock[],
  hasImage: boolean,
  isProgramMade: boolean,
  mayBeWrapper: (element: Element) => boolean,
): PromptParts {
  const parts: PromptParts = { words: [], context: [], isRelayed: false };
  for (const block of blocks) {
    const text = block.type === 'text' && mayBeWrapped(block) ? stringOf(block.text) : '';
    if (hasImage && IMAGE_MARK.test(text)) continue;
    const { words, context, isRelayed } = splitText(text, mayBeWrapper);
    if (words === undefined) (isProgramMade && isAllTagged(text) ? parts.context : parts.words).push(block);
    else if (words !== '') parts.words.push({ type: 'text', text: words });
    for (const wrapper of context) parts.context.push({ type: 'text', text: wrapper });
    parts.isRelayed ||= isRelayed;
  }
  return parts;
}

function isAllTagged(text: string): boolean {
  const trimmed = text.trim();
  return INSTRUCTIONS_HEADING.test(trimmed) || firstElement(trimmed)?.end === trimmed.length;
}

/** `words` is undefined where the text has no wrapper. */
function splitText(
  text: string,
  mayBeWrapper: (element: Element) => boolean,
): { words: string | undefined; context: string[]; isRelayed: boolean } {
  let rest = text.trim();
  let isRelayed = false;
  const { length } = rest;
  const before = { words: [] as string[], context: [] as string[] };
  const after = { words: [] as string[], context: [] as string[] };

  const take = (element: Element | undefined, side: typeof before): boolean => {
    const role = element && roleOf(element, rest);
    if (!element || !role || !mayBeWrapper(element)) return false;
    side[role].push(role === 'words' ? element.inner.trim() : rest.slice(element.start, element.end));
    isRelayed ||= role === 'words' && SENDER.test(element.attributes);
    rest = (rest.slice(0, element.start) + rest.slice(element.end)).trim();
    return true;
  };
  for (let taken = 0; taken < MAX_WRAPPERS; taken++) {
    const heading = rest.startsWith('#') ? REQUEST_HEADING.exec(rest) : null;
    if (heading) {
      before.context.push(rest.slice(0, heading.index + heading[0].length).trimEnd());
      rest = rest.slice(heading.index + heading[0].length);
    } else if (!take(firstElement(rest), before) && !take(lastElement(rest), after)) {
      break;
    }
  }

  const words = [...before.words, rest, ...after.words.reverse()].filter(Boolean).join('\n\n');
  const context = [...before.context, ...after.context.reverse()];
  return { words: rest.length === length ? undefined : words, context, isRelayed };
}

/** Of an element at either end of the text. Undefined for markup that a person wrote. */
function roleOf({ name, attributes, inner, start, end }: Element, text: string): 'words' | 'context' | undefined {
  if (name === 'channel' && SENDER.test(attributes)) return 'words';
  if (!COMPOUND_NAME.test(name) || TEMPLATE_ATTRIBUTE.test(attributes)) return undefined;
  if (COMPONENT_NAME.test(name)) return undefined;
  if (PROGRAM_NAME.test(name)) return 'context';

  const [lead, tail] = [text.slice(0, start), text.slice(end)];
  const isInSentence =
    /^[ \t]+[^\s<]/.test(tail) ||
    /[^\s>]/.test(
      lead
        .slice(lead.lastIndexOf('\n') + 1)
        .trimEnd()
        .slice(-1),
    );
  if (CARRIER_NAME.test(name)) return isInSentence ? undefined : 'words';
  return isInSentence || lead.trimEnd().endsWith(':') || HTML_INSIDE.test(inner) ? undefined : 'context';
}

function firstElement(text: string): Element | undefined {
  return elementAt(text, 0);
}

function lastElement(text: string): Element | undefined {
  if (!text.endsWith('>')) return undefined;
  const lastTag = text.lastIndexOf('<');
  const name = CLOSING_TAG.exec(text.slice(lastTag))?.[1];
  const start = name === undefined ? lastTag : text.lastIndexOf(`\n<${name}`) + 1 || text.lastIndexOf(`<${name}`);
  const element = start < 0 ? undefined : elementAt(text, start);
  return element?.end === text.length ? element : undefined;
}

function elementAt(text: string, start: number): Element | undefined {
  OPENING_TAG.lastIndex = start;
  const [opening, name = '', attributes = '', isEmpty] = OPENING_TAG.exec(text) ?? [];
  if (opening === undefined) return undefined;
  const from = start + opening.length;
  if (isEmpty) return { name, attributes, inner: '', start, end: from };

  const closing = new RegExp(String.raw`</${name.replaceAll('.', '\\.')}(?:\s[^<>]{0,200})?>`, 'g');
  closing.lastIndex = from;
  let found = closing.exec(text);
  // Text on lines of its own may mention its closing tag, which then is not the last thing on a line.
  const isOnOwnLines = /[\r\n]/.test(text.charAt(from));
  for (let next = found; next && isOnOwnLines; next = closing.exec(text)) {
    if (text[next.index - 1] !== '\n' && !/^[\r\n]?$/.test(text.charAt(closing.lastIndex))) continue;
    found = next;
    break;
  }
  if (!found) return undefined;
  return { name, attributes, inner: text.slice(from, found.index), start, end: found.index + found[0].length };
}
