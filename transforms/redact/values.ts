// What the rules share: where a secret lies, and whether a value can be one.

export const MASK = '[REDACTED]';

/** Code units of a text. `end` is not part of it. */
export interface Span {
  start: number;
  end: number;
  /** What takes its place, if not `MASK`. */
  mask?: string;
}

/** JSON in a string has backslashes before its quotes. */
export const QUOTE = String.raw`\\{0,7}["'\x60]`;

/** A variable, a template, a path, or a value that is hidden already. */
const PLACEHOLDER =
  /^(?:[$#]\{|\$\(|\$(?:[A-Z_]+|[A-Z]+_\w+|\d|env:\w+)$|%(?:\w+%|s|\(\w+\)s)$|\{\{|\{[a-z_.]*\}$|<.*>$|\[REDACTED|[*•x.…]+$|[\w-]{0,12}\.\.\.$|[~.]{1,2}\/|(?:true|false|null|none|undefined)$)/i;
export const CODE = /^[a-z_$]+(?:(?:_\d)?\.[a-z_$]|\d*[([]|\)[:,;]?$)/i;
/** Words that make a sentence of what follows a name or a flag. */
export const PROSE =
  /(?:^| )(?:an?|the|of|to|for|is|are|be|in|if|or|and|with|not|your?|see|must|should|was|too|flag|option)(?: |$)/i;

export function isValue(text: string): boolean {
  return !PLACEHOLDER.test(text);
}

/** Not a word, a number or a name in camel case. */
export function looksGenerated(value: string): boolean {
  if (value.length < 6 || !/[a-z]/i.test(value)) return false;
  return /\d/.test(value) || (value.length >= 20 && /[A-Z]{2}/.test(value) && /[a-z]/.test(value));
}

/** The first group that matched, or else the whole match. The pattern needs the `d` flag. */
export function captured({ indices }: RegExpMatchArray): Span {
  const [start, end] = indices!.slice(1).find(Boolean) ?? indices![0]!;
  return { start, end };
}

/** In order, and not overlapping. */
export function merged(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (last && span.start <= last.end) last.end = Math.max(last.end, span.end);
    else result.push(span);
  }
  return result;
}

/** Turns escaped line breaks and tabs into real ones, and moves nothing. */
export function withLineBreaks(text: string): string {
  return text.replace(/\\{1,8}[nrt]|%0[AD]|&#(?:1[03]|x[AD]);/g, (escape) =>
    (/(?:n|A|0);?$/.test(escape) ? '\n' : escape.endsWith('t') ? '\t' : '').padStart(escape.length),
  );
}
