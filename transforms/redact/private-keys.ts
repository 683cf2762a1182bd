// Finds private keys. Tools and programs put anything around a key's lines: numbers, paths, quotes, calls. So a key is
// followed as runs of base64, from its first or its last line, for as long as only such decoration lies between them.
import { withLineBreaks, type Span } from './values.js';

/** The first and last lines of PEM, PGP and ssh.com blocks of any kind, and of the private part of a PuTTY file. */
const ARMOR = /(?:-----|---- )(BEGIN|END) ([A-Z\d .]{1,50})-{4,5}|Private-(?:Lines: \d{1,4}|MAC: [\da-f]{0,64})/;
/** How keys begin in base64, and certificates and public keys do not: PKCS #1 and #8, SEC 1, OpenSSH, and encoded PEM. */
const FIRST_BYTES =
  /MII[A-Za-z\d+/]{3}IBA(?:AK[BC]|DANBgkq)|MIG[A-Za-z\d+/]AgEAMB[AM]G|M[CE][4c]CAQAwBQYDK2V|MH[cQ]CAQEEI|MIGkAgEBBD|b3BlbnNzaC1rZXktdjE|LS0tLS1CRUdJTiB(?:QUklWQVRF|SU0EgUFJJ|FQyBQUklW|PUEVOU1NI)/;
/** Keeps the place of an escape's other characters. */
const FILLER = '\uffff';
const ANCHOR = new RegExp(`${ARMOR.source}|(?:${FIRST_BYTES.source})[A-Za-z\\d+/${FILLER}]*={0,2}`, 'g');
const MAY_HOLD_KEY = new RegExp(`(?:PRIVATE|SECRET) KEY|Private-[LM]|${FIRST_BYTES.source}`);
const ARMOR_HEADER =
  /(?:Proc-Type|DEK-Info): \S{1,80}|(?:Version|Comment|Charset|Subject): (?:(?![A-Za-z\d+/]{40}|-----).){0,120}/g;
const ESCAPED_BASE64 = /\\{1,8}\/|\\u002[bf]|%2[bf]/gi;
const RUN = /[A-Za-z\d+/\uffff]+={0,2}/g;
const WORD = /[A-Za-z]{3,}/g;
/** What may follow the short last line of a key, or a line that was cut. */
const LINE_END = /^(?:[^\w\n]*(?:\n|$)|…|\.\.\.)/;

/** Of a line in PEM and PuTTY, OpenSSH, and MIME. */
const LINE_WIDTHS = [64, 70, 76];
const MAX_DECORATION = 300;
const MAX_CLIPPED_TEXT = 1000;

interface Run extends Span {
  run: string;
}

interface Anchor extends Span {
  /** Where the key lies, if this belongs to one. */
  key: 'after' | 'before' | undefined;
  /** Whether it is key material itself. */
  isSecret: boolean;
}

export function findPrivateKeys(source: string): Span[] {
  if (!MAY_HOLD_KEY.test(source)) return [];
  const text = withLineBreaks(source)
    .replace(ESCAPED_BASE64, (escape) => '+'.padEnd(escape.length, FILLER))
    .replace(ARMOR_HEADER, (header) => ' '.repeat(header.length));
  const anchors = anchorsIn(text);
  return anchors.flatMap((anchor, at) => {
    const [previous, next] = [anchors[at - 1], anchors[at + 1]];
    if (anchor.key === 'before') return follow(text, anchor, runsIn(text, previous?.end ?? 0, anchor.start).reverse());
    if (!anchor.key) return [];
    // The first bytes of a key are followed on their own, and its BEGIN line joins them.
    const runs = runsIn(text, anchor.end, next?.isSecret ? next.end : (next?.start ?? text.length));
    const isWhole = next?.key === 'before' && isFilledWithKey(anchor, runs);
    return isWhole ? [{ start: anchor.start, end: next.end }] : follow(text, anchor, runs);
  });
}

/** A title or an excerpt may have lost the line that says what its base64 is. */
export function findLinesInClippedText(text: string): Span[] {
  if (!text.endsWith('…') || text.length > MAX_CLIPPED_TEXT || /BEGIN (?:CERT|[A-Z ]{0,9}PUBLIC)/.test(text)) return [];
  return runsIn(withLineBreaks(text), 0, text.length).filter(({ run }) => hasLineWidth(run) && isMixed(run));
}

function anchorsIn(text: string): Anchor[] {
  return Array.from(text.matchAll(ANCHOR), ({ 0: found, 1: edge, 2: label, index: start }) => {
    const side = edge === 'END' || found.startsWith('Private-MAC') ? 'before' : 'after';
    const key = !label || /(?:PRIVATE|SECRET) KEY/.test(label) ? side : undefined;
    return { start, end: start + found.length, key, isSecret: !label && !found.startsWith('Private-') };
  });
}

function runsIn(text: string, start: number, end: number): Run[] {
  return Array.from(text.slice(start, end).matchAll(RUN), ({ 0: run, index }) => ({
    run: run.replaceAll(FILLER, ''),
    start: start + index,
    end: start + index + run.length,
  }));
}

/** Code and prose also name both ends of a key, with no key between them. */
function isFilledWithKey({ isSecret, start, end }: Anchor, runs: Run[]): boolean {
  let [key, other] = [isSecret ? end - start : 0, 0];
  for (const { run } of runs) {
    if (isLong(run) || (run.length >= 6 && isMixed(run))) key += run.length;
    else other += run.length;
  }
  return key > other;
}

/** The key that `runs` hold, which lead away from the anchor. */
function follow(text: string, anchor: Anchor, runs: Run[]): Span[] {
  const decoration = wordsAround(text, anchor);
  const spans = [{ start: anchor.start, end: anchor.end }];
  let isFound = anchor.isSecret;
  // Since the last line of the key. One word alone on a line may be a short piece of it.
  let between: 'decoration' | 'word' | 'text' = 'decoration';
  for (const { run, start, end } of runs) {
    const span = spans.at(-1)!;
    const gap = start >= span.end ? text.slice(span.end, start) : text.slice(end, span.start);
    if (gap.length > MAX_DECORATION) break;
    const endsLine = LINE_END.test(text.slice(end, end + 20));
    const isKey = isLong(run)
      ? between !== 'text' || hasLineWidth(run)
      : between === 'decoration' && endsLine && run.length >= 4 && isMixed(run);
    if (isKey) {
      // Other text stays, such as a note that some lines were left out.
      if (between === 'text' && /[a-z] +[a-z]/i.test(gap)) spans.push({ start, end });
      else Object.assign(span, { start: Math.min(span.start, start), end: Math.max(span.end, end) });
      [isFound, between] = [true, 'decoration'];
    } else if (run.match(WORD)?.some((word) => !decoration.has(word))) {
      between = between === 'decoration' && endsLine ? 'word' : 'text';
    }
  }
  return isFound ? spans : [];
}

/** What stands beside a key's first or last line, such as a file's name, may stand beside every line. */
function wordsAround(text: string, { start, end }: Span): Set<string> {
  const before = text.slice(Math.max(0, start - MAX_DECORATION), start);
  const after = /^.*(?=\n)/.exec(text.slice(end, end + 40))?.[0] ?? '';
  return new Set(`${before.slice(before.lastIndexOf('\n') + 1)} ${after}`.match(WORD));
}

/** A diff's plus sign is base64 too. */
function hasLineWidth(run: string): boolean {
  return LINE_WIDTHS.includes(run.length) || (run.startsWith('+') && LINE_WIDTHS.includes(run.length - 1));
}

/** Long enough for a line of a key, and not a hash, a name or a path. */
function isLong(run: string): boolean {
  if (run.length < 16 || /^(?=.*\d)\+?(?:[\da-f]+|[\dA-F]+)$/.test(run)) return false;
  return !isMadeOfWords(run) || (run.length >= 40 && !run.includes('/'));
}

function isMixed(run: string): boolean {
  return /==$|^\+?(?:.{4})+$(?<==)/.test(run) || (/[a-z]/.test(run) && /.[A-Z]/.test(run) && !isMadeOfWords(run));
}

/** In base64, about a sixth of the characters are in such streaks. */
function isMadeOfWords(run: string): boolean {
  return run.replace(/[A-Z]?[a-z]{3,}/g, '').length < run.length * 0.3;
}
