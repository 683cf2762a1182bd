// Finds the values that YAML gives without quotes: plain scalars, which code and prose resemble, and block scalars.
// An INI file's values are as plain.
import { isHarmlessHomonym, NAME, PASSWORD_NAME } from './names.js';
import { CODE, isValue, PROSE, withLineBreaks, type Span } from './values.js';

const MAY_HOLD_VALUE = new RegExp(String.raw`${NAME}["']?(?::|\r?\n|\\n| value:| {1,32}=)`, 'i');
/** A line's number, as Read, `cat -n` and `grep -n` give it. */
const LINE_NUMBER = String.raw`(?: {0,8}\d{1,8}[\t→:|-]|[^\s:]{1,200}?[:-]\d{1,8}[:-])`;
/** The sign of a diff and the dash of a list indent as a space does. */
const MARGIN = new RegExp(String.raw`^(${LINE_NUMBER}?)[+-]?[ \t]*(?:- +)?`);
const BLOCK = new RegExp(String.raw`${NAME}["']?: {1,16}(?:!\w{1,20} )?[|>][+\d-]{0,2}(?=\s)(?: {1,16}#.*)?`, 'gi');
/** A title has lost its line breaks, so there a value ends at the next name. */
const REST_OF_VALUE = String.raw`(\S{1,512}(?: (?![\w.-]{1,64}:(?:\s|$)|#|- )\S{1,512}){0,16})`;
const FLATTENED_BLOCK = new RegExp(` ${REST_OF_VALUE}`, 'dy');
/** After the name, alone on the next line, or as the `value` in a list of variables. */
const PLAIN = new RegExp(
  String.raw`(?:${PASSWORD_NAME})(?:: {1,16}| {1,32}= {0,16}(?!=)|:[ \r]{0,8}\n${LINE_NUMBER}?\+? {1,32}(?=\S{1,512}(?<!:) *$)|["']?[ \r]{0,8}(?:\n${LINE_NUMBER}?[+-]?)? {1,32}value: )(?:&\w{1,40} |!!str )?(?![|>"'\x60*&!{[(#/\\-])${REST_OF_VALUE}`,
  'dgim',
);
/** Types, and what forms and schemas say of a password. */
const NOT_A_PASSWORD =
  /^(?:str(?:ing)?|text|bytes|number|int|bool(?:ean)?|any|unknown|never|void|object|nil|yes|no|new|await|async|function|typeof|required|optional|invalid|incorrect|missing|empty|unset|hidden|redacted|(?:var)?char)(?![^\s!?|<[(.,;)}])/i;
/** A variable or a class in code, such as `hashedPassword`, `DB_PASSWORD` and `SecretStr`. */
const IDENTIFIER =
  /^(?:[a-z]+(?:[A-Z][a-z]*|_[a-z]+)*?(?:Pass|Pw|Hash|Secret|_pass|_pw|_hash)[a-z]*|[A-Z_]*_PASS[A-Z]*|pass(?:word|wd|phrase)?|pwd?|value|(?:[A-Z][a-z]+)*(?:Str|String|Type|Field|Schema|Input|Password|Buffer|Array))[?!]?$/;

export function findYamlValues(source: string): Span[] {
  if (!MAY_HOLD_VALUE.test(source)) return [];
  const text = withLineBreaks(source);
  return [...blockScalars(text), ...plainScalars(text)];
}

function blockScalars(text: string): Span[] {
  const spans: Span[] = [];
  BLOCK.lastIndex = 0;
  for (let match = BLOCK.exec(text); match; match = BLOCK.exec(text)) {
    const span = flattenedBlock(text, BLOCK.lastIndex) ?? indentedLines(text, match.index, BLOCK.lastIndex);
    if (!span) continue;
    BLOCK.lastIndex = span.end;
    if (isValue(text.slice(span.start, span.end))) spans.push(span);
  }
  return spans;
}

function flattenedBlock(text: string, at: number): Span | undefined {
  FLATTENED_BLOCK.lastIndex = at;
  const match = FLATTENED_BLOCK.exec(text);
  if (!match || NOT_A_PASSWORD.test(match[1]!) || match[1]!.endsWith('|') || PROSE.test(match[1]!)) return undefined;
  return { start: at + 1, end: FLATTENED_BLOCK.lastIndex };
}

/** The lines after `at` that are indented further than the one which holds the name. */
function indentedLines(text: string, name: number, at: number): Span | undefined {
  if (!/^[ \r]*\n/.test(text.slice(at, at + 20))) return undefined;
  const { depth } = marginOf(lineBefore(text, name));
  let span: Span | undefined;
  for (let start = text.indexOf('\n', at) + 1; start > 0;) {
    const next = text.indexOf('\n', start);
    const line = text.slice(start, next < 0 ? undefined : next).trimEnd();
    const margin = marginOf(`${line}\t`);
    if (margin.length < line.length) {
      if (margin.depth <= depth) break;
      span = { start: span?.start ?? start + margin.length, end: start + line.length };
    }
    start = next + 1;
  }
  return span;
}

function marginOf(line: string): { length: number; depth: number } {
  const [{ length }, number] = MARGIN.exec(line)!;
  return { length, depth: length - number!.length };
}

function lineBefore(text: string, at: number): string {
  const before = text.slice(Math.max(0, at - 300), at);
  return before.slice(before.lastIndexOf('\n') + 1);
}

function plainScalars(text: string): Span[] {
  const spans: Span[] = [];
  PLAIN.lastIndex = 0;
  for (let match = PLAIN.exec(text); match; match = PLAIN.exec(text)) {
    const [start, end] = match.indices![1]!;
    // The last property of an object in code has no comma to tell it by.
    if (/^\s*\}/.test(text.slice(end, end + 40))) continue;
    const value = plainPassword(match[1]!, lineBefore(text, match.index), text.slice(match.index, start));
    if (value) spans.push({ start, end: start + value.length });
    PLAIN.lastIndex = start + value.length;
  }
  return spans;
}

/** How much of what follows a name is a password. */
function plainPassword(rest: string, before: string, name: string): string {
  const word = rest.split(' ', 1)[0]!;
  const isCode = CODE.test(word) || IDENTIFIER.test(word) || /[,;:{(]$|^\w+[<)}"'`]|^\w+\?\./.test(word);
  if (isCode || word.length < 3 || !isValue(word) || NOT_A_PASSWORD.test(word) || isHarmlessHomonym(name, word))
    return '';
  const key = before.slice(marginOf(before).length);
  const isKey = /^[\w.-]*$/.test(key);
  // Code assigns too, so a setting has to be alone on its line.
  if (/= *$/.test(name)) return isKey && rest === word && !/^(?:self|this)\./.test(key) ? word : '';
  const isSentence = PROSE.test(rest) || /^[a-z]{3,}ed |[.,;{]$| [=?|&}]|\/\//.test(rest);
  if (isKey && !isSentence && (rest === word || !/^P[a-z]/.test(name))) return rest;
  // Within a line it has to follow another name and value, or be a variable's.
  const isInMapping = /\w: (?:[^\s,]+ )?[\w.-]*$/.test(before.slice(-100)) || /^[A-Z_]+[: ]/.test(name);
  return !isKey && isInMapping && !PROSE.test(word) ? word : '';
}
