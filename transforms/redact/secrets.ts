// Says where the secrets in a text are. A secret is known by its shape or by what stands beside it, never by looking
// random, so hashes and ids are left alone. Whatever can fail after a repetition is bounded, which keeps it linear.
import { findArgumentPasswords, findCommandPasswords } from './commands.js';
import { CARD_NAME, isHarmlessHomonym, NAME, PASSWORD_NAME, VAGUE_NAME } from './names.js';
import { findLinesInClippedText, findPrivateKeys } from './private-keys.js';
import { KNOWN_TOKEN } from './tokens.js';
import { captured, CODE, isValue, looksGenerated, merged, PROSE, QUOTE, type Span } from './values.js';
import { findYamlValues } from './yaml.js';

/** A string of an event or a report. */
export interface Text {
  text: string;
  /** Of the field that holds it, which can mark it as a secret. */
  name?: string | undefined;
}

interface Rule {
  /** The secret is the first group that matched, or else the whole match. */
  pattern: RegExp;
  accepts?(secret: string, match: RegExpMatchArray): boolean;
}

const SECRET_FIELD = new RegExp(
  `(?:${NAME}|${CARD_NAME}|authorization|^(?:set[_-]?)?cookies?|^pass|api[_-]?keys)$`,
  'i',
);
const VAGUE_FIELD = new RegExp(`(?:${VAGUE_NAME})$`);
const NAMES_PASSWORD = new RegExp(`${PASSWORD_NAME}|^pass$`, 'i');
const CARD_FIELD = new RegExp(`(?:${CARD_NAME})$`, 'i');
/** The end of a name is all that says what it holds. */
const NAME_TAIL = 40;

/** A quote inside is escaped or doubled. Where the opening one is escaped, the next backslash and quote close it. */
const IN_QUOTES = String.raw`"((?:[^"\\\n]|\\.|""(?=\w)){1,4096})|\\{1,7}"((?:[^"\\\n]|\\[^"\\\n]){1,4096})|\\{0,7}'(?!')((?:\\'(?=\w)|[^'\n]|''){1,4096})`;
const QUOTED = String.raw`(?:${IN_QUOTES}|\\{0,7}\x60([^\x60\s]{1,4096})\x60)`;
/** As SQL has it. What follows the quote shows that it opens a string, and does not close one. */
const SQL_STRING = String.raw`(?:[NE]?(?=${QUOTE}[^\s,;)])(?:${IN_QUOTES})(?=${QUOTE}(?!\w)|(?<=…)$)|\$\$([^$\n]{1,512})\$\$)`;
const PLAIN = String.raw`[^\s"'\x60\\,;&<>]`;
/** A comma, semicolon or ampersand is part of the value, unless another name follows it. */
const BARE = String.raw`((?![{}[\]=]|\*\*)${PLAIN}+(?:[,;&](?![\w-]{1,40}[=:])${PLAIN}+){0,16})`;
/** From a name to its value: in code, JSON, YAML, XML, Markdown, or the next line of a list of variables. */
const ASSIGNED = String.raw`(?:${QUOTE}\]?|\*\*)?(?:[ \t]{0,16}(?:=>|:=|[:=])(?:\*\*)?|\r?\n[ \t]{1,32}value:| value=)[ \t]{0,16}`;
/** From a header's name to its value: as sent, in an object or a map, or as the two arguments of a call. */
const HEADER_QUOTE = `(?:${QUOTE}|&quot;)`;
const HEADER_GAP = String.raw`(?:(?:${HEADER_QUOTE}\]?)?[ \t]{0,16}(?:=>|[:=])|${HEADER_QUOTE},)\s{0,32}`;
const HEADER_VALUE = String.raw`${HEADER_GAP}\[?(?:[bf]?${HEADER_QUOTE})?`;
const COOKIES = String.raw`([\w.%-]{1,64}=(?:\\?"[^"\\\s]{1,4096}\\?")?[^\n"'\x60\\]*)`;
const LONG_VALUE = String.raw`(?:base64:)?[\w+/=.-]{24}[\w+/=.-]*`;
const IS_LONG_VALUE = new RegExp(`^${LONG_VALUE}$`);

const RULES: Rule[] = [
  { pattern: KNOWN_TOKEN },
  // Azure marks a secret in its middle.
  { pattern: /[\w~.]{3}\dQ~[\w~.-]{31}[\w~.-]*/dg },
  // A password in a URL. It may hold an `@` or a slash itself, and a title may end in the middle of it.
  {
    pattern: /:\\?\/\\?\/[^\s:/?#"'<>[]{0,256}:(?!\d{1,5}[/?#…,]|\/)([^\s/"<>]{1,512}|[^\s@"<>]{1,128})(?=@|…)/dg,
    accepts: isValue,
  },
  {
    pattern: /:\/\/([\w-]{20,256})@/dg,
    accepts: looksGenerated,
  },
  // In a query or a form, where these names are seldom harmless.
  {
    pattern:
      /=(?:(?<=[?&](?:key|auth|code|session|sig|(?:x-\w{1,4}-)?signature)=)|(?<=(?:^|[\s"'])(?:key|auth|code|session)=)(?=[^\s&=]{1,512}&\w))([\w%+/=.~-]{12}[\w%+/=.~-]*)/dgi,
    accepts: looksGenerated,
  },
  // The secret half of an AWS key has no prefix, but is listed after its id.
  { pattern: /\bA[KS]IA[A-Z\d]{16}["',:\s]{1,8}([A-Za-z\d+/]{40})(?![\w+/])/dg },
  { pattern: /webhook\.office\.com\/webhookb2\/([\w@/-]+)/dg },
  // Apple's passwords for apps.
  { pattern: /password[^\n]{1,40}?\b((?:[a-z]{4}-){3}[a-z]{4})(?![\w-])/dgi },
  // Many clients take curl's flag. Docker's is a user and a group.
  {
    pattern: /\s(?:-u|--user)[ =](?<!\b(?:docker|podman) .{0,300})["']?[^\s:"'+$]{1,256}:(?!\/\/|\d+\s)([^\s"']+)/dg,
    accepts: isValue,
  },
  // In .netrc, and in the addresses of Oracle's and Go's drivers.
  {
    pattern:
      /\blogin \S{1,64}\s{1,8}password ["']?([^\s"']{3}[^\s"']*)|(?:jdbc:oracle:\w{3,4}:|sqlplus )\w{1,64}\/([^\s@]{1,128})@|\w:([^\s:"']{1,128})@(?:tcp|unix)\(/dg,
    accepts: isValue,
  },
  // Piped to a program that reads it.
  {
    pattern:
      /\becho (?:-n )?(?:"([^"\n]{1,256})"|'([^'\n]{1,256})'|([^\s"'|]{1,256})) ?\|[^\n|;&]{1,200}--password-stdin/dg,
    accepts: isValue,
  },
  // Redis's command, as an argument or at its prompt. A user's name may come first.
  {
    pattern:
      /auth(?<=(?:-cli(?: -\S{1,20}(?: [^\s-]\S{0,200})?){0,8}|:\d{2,5}(?:\[\d{1,2}\])?>) auth) (?!command\b)(?:(?:[a-z][a-z_-]{0,63}) (?=[^\s#&|;<>-]\S{0,256}(?: ?[&|;>]|[\r\n]|$))(?!\d>))?(?:"([^"\n]{1,256})"|'([^'\n]{1,256})'|([^\s"'\x60\\;|&]{1,256}))/dgi,
    accepts: (value) => isValue(value) && !PROSE.test(value),
  },
  // SQL
  {
    pattern: new RegExp(
      String.raw`password(?:\s{1,32}|\s{0,8}=\s{0,8}(?=[NE]')| for \S{1,128} ?= ?)${SQL_STRING}|\bpassword\((?<== ?password\()${SQL_STRING}`,
      'dgi',
    ),
    accepts: isValue,
  },
  {
    pattern: new RegExp(
      String.raw`identified\s{1,32}(?:(?:with|via) \S{1,40}\s{1,32})?by\s{1,32}(?:${SQL_STRING}|(?!password\b|random\b|values\b)([\w#$]{3,128}))`,
      'dgi',
    ),
    accepts: (value, match) => isValue(value) && isAboutAccount(match),
  },
  // A connection string may have spaces as code does, so then it has to name a server or a user first.
  {
    pattern: /(?:password|pwd)(?<=\b(?:server|source|uid|user id) ?=[^\n"']{1,200}; ?\w{3,8}) = ?([^\s;"']{1,256})/dgi,
    accepts: (value) => isValue(value) && !CODE.test(value),
  },
  // In a connection string, a value runs to the next semicolon or is in braces.
  {
    pattern:
      /(?:password|pwd)(?:(?<=\w=[^;\n]{0,256}; ?\w{3,8})|(?==[^;\n]{1,128};[a-z][\w ]{1,30}=))=(?:\{((?:[^}\n]|\}\}){1,256})\}|(?![{$])([^\s;"'\x60\\]{1,256}(?:(?: [^\s;"'\x60\\=&|]{1,64}){1,8}(?=[;"'…]|$))?))/dgi,
    accepts: (value, [setting]) => isValue(value) && !isHarmlessHomonym(setting.slice(0, setting.indexOf('=')), value),
  },
  { pattern: /hooks\.slack\.com\/[a-z]+\/([\w/]+)|discord(?:app)?\.com\/api\/webhooks\/\d{1,30}\/([\w-]+)/dg },
  {
    pattern: new RegExp(
      String.raw`authorization${HEADER_VALUE}[a-z][\w-]{2,19}[ \t]{1,8}(?:([\w-]{1,32}=[^\s=][^\n']*)|([\w.~+/=:-]{8}[\w.~+/=:-]*))`,
      'dgi',
    ),
    accepts: (secret) => !/^[a-z]{1,15}[.:]?$/.test(secret),
  },
  // With no scheme; and any secret header that is set by a call or listed as a pair.
  {
    pattern: new RegExp(
      String.raw`(?:authorization${HEADER_VALUE}|${NAME}\\{0,7}["'],\s{0,32}\\{0,7}["'])([\w.~+/=:-]{8}[\w.~+/=:-]*)`,
      'dgi',
    ),
    accepts: (secret) => looksGenerated(secret) && !CODE.test(secret) && !secret.startsWith('AWS4-'),
  },
  { pattern: /\bBearer ([\w.~+/=-]{12}[\w.~+/=-]*)/dgi, accepts: looksGenerated },
  {
    pattern: new RegExp(String.raw`(?:cookies?${HEADER_VALUE}|(?:--cookie|\s-b) (?:${QUOTE})?)${COOKIES}`, 'dgi'),
    accepts: (cookies) => /=./.test(cookies) && isValue(cookies.slice(cookies.indexOf('=') + 1)),
  },
  // A list of cookies.
  {
    pattern: new RegExp(String.raw`cookies?${HEADER_GAP}\[\s{0,32}(?=${QUOTE}[\w.%-]{1,64}=)([^[\]]{1,8192})\]`, 'dgi'),
  },
  { pattern: new RegExp(String.raw`(?:${CARD_NAME})(?:${ASSIGNED}| )(?:${QUOTE})?(\d(?:[ -]?\d){2,18})\b`, 'dgi') },
  // Alone, `pass` is also a test's result.
  {
    pattern: new RegExp(String.raw`\bpass(?:${ASSIGNED}${QUOTED}|=(?!\d+\b)${BARE})`, 'dg'),
    accepts: (value) => isLiteralSecret(value, 'pass'),
  },
  // `password = "…"`, `"apiKey": "…"`, `TOKEN=…` and `--token …`.
  {
    pattern: new RegExp(`${NAME}${ASSIGNED}(?:${QUOTED}|${BARE})`, 'dgi'),
    accepts: isAssignedSecret,
  },
  {
    pattern: new RegExp(String.raw`(?:--[a-z-]{0,30}|\bset [\w.-]{0,60})${NAME} (?!-)(?:${QUOTED}|${BARE})`, 'dgi'),
    accepts: isAssignedSecret,
  },
  {
    pattern: new RegExp(String.raw`${NAME}>([^<\n]{1,512})</`, 'dgi'),
    accepts: (value, [tag]) => isLiteralSecret(value, tag.slice(0, tag.indexOf('>'))),
  },
  { pattern: new RegExp(`(?:${VAGUE_NAME})${ASSIGNED}(?:${QUOTE})?(${LONG_VALUE})`, 'dg'), accepts: isLongSecret },
];

/** No rule matches a shorter text, and most strings of an event are shorter. */
const SHORTEST_TEXT = 7;

/** The secrets in each of the strings of one event or report: in order, and not overlapping. */
export function findSecrets(texts: Text[]): Span[][] {
  const secrets = texts.map(secretsWithin);
  for (const [at, start] of findArgumentPasswords(texts.map(({ text }) => text))) {
    secrets[at]!.push({ start, end: texts[at]!.text.length });
  }
  for (const group of groupsOf(texts)) {
    const lines = group.map((at) => texts[at]!.text);
    for (const [line, span] of secretsAcross(lines)) secrets[group[line]!]!.push(span);
  }
  return secrets.map(merged);
}

function secretsWithin({ text, name }: Text): Span[] {
  const field = name?.slice(-NAME_TAIL) ?? '';
  const isSecret = SECRET_FIELD.test(field)
    ? isLiteralSecret(text, field)
    : VAGUE_FIELD.test(field) && isLongSecret(text);
  if (isSecret) return [{ start: 0, end: text.length }];
  if (text.length < SHORTEST_TEXT) return [];
  const spans = [...findCommandPasswords(text), ...findLinesInClippedText(text)];
  for (const rule of RULES) {
    rule.pattern.lastIndex = 0;
    for (let match = rule.pattern.exec(text); match; match = rule.pattern.exec(text)) {
      const span = captured(match);
      if (rule.accepts?.(text.slice(span.start, span.end), match) ?? true) spans.push(span);
    }
  }
  return spans;
}

/** Strings under one name, such as the lines of a patch or the blocks of a message, may be parts of one text. */
function groupsOf(texts: Text[]): Iterable<number[]> {
  const groups = new Map<string, number[]>();
  for (const [at, { name = 'text' }] of texts.entries()) {
    const key = name === 'thinking' ? 'text' : name.replace(/\d+/g, '');
    const group = groups.get(key);
    if (group) group.push(at);
    else groups.set(key, [at]);
  }
  return groups.values();
}

/** The secrets that can span lines, as the piece of them that each string holds. */
function* secretsAcross(lines: string[]): Generator<[line: number, piece: Span]> {
  const text = lines.join('\n');
  if (text.length < SHORTEST_TEXT) return;
  let [line, offset] = [0, 0];
  for (const { start, end } of merged([...findPrivateKeys(text), ...findYamlValues(text)])) {
    for (; ; offset += lines[line++]!.length + 1) {
      const piece = { start: Math.max(0, start - offset), end: Math.min(lines[line]!.length, end - offset) };
      if (piece.start < piece.end) yield [line, piece];
      if (end <= offset + lines[line]!.length) break;
    }
  }
}

/** Things are "identified by" much in prose. */
function isAboutAccount({ 0: clause, input = '', index = 0 }: RegExpMatchArray): boolean {
  const before = input.slice(Math.max(0, index - 200), index);
  return (
    clause.startsWith('IDENTIFIED') || /\b(?:(?:create|alter) (?:user|role)|grant .* to) |['"`]@\S+\s+$/i.test(before)
  );
}

/** Of a value that is certainly data, and not code. A password can be anything; a key is long, and has no prose. */
function isLiteralSecret(value: string, name: string): boolean {
  if (!isValue(value) || isHarmlessHomonym(name, value)) return false;
  return NAMES_PASSWORD.test(name) ? value.trim().length >= 3 : /[^\s]{8}/.test(value) || /^\S*\d\S*$/.test(value);
}

function isLongSecret(value: string): boolean {
  return IS_LONG_VALUE.test(value) && !value.startsWith('/') && !CODE.test(value) && looksGenerated(value);
}

/** A PIN or a card's details, which a model may give as a number. */
export function isSecretNumber(value: number, name: string): boolean {
  const field = name.slice(-NAME_TAIL);
  if (value > 99 && CARD_FIELD.test(field)) return true;
  return value > 999 && field !== 'pass' && SECRET_FIELD.test(field) && NAMES_PASSWORD.test(field);
}

/** `token = readToken()` and `password: string` are code, so a bare value has to look like a secret. */
function isAssignedSecret(value: string, match: RegExpMatchArray): boolean {
  const name = match[0].slice(0, -value.length);
  if (isHarmlessHomonym(name, value)) return false;
  if (/["']$/.test(name)) return isLiteralSecret(value, name);
  const isSetting = /^(?:[^a-z\s]+=|--\S*pass\S* )$/.test(name) || (/^\S+=$/.test(name) && !CODE.test(value));
  return isSetting ? isLiteralSecret(value, name) : isValue(value) && !CODE.test(value) && looksGenerated(value);
}
