// Says where the secrets in a text are. A secret is known by its shape or by what stands beside it, never by looking
// random, so hashes and ids are left alone. Whatever can fail after a repetition is bounded, which keeps it linear.
import { KNOWN_TOKEN } from './tokens.js';

export const MASK = '[REDACTED]';

/** Code units of a text. `end` is not part of it. */
export interface Span {
  start: number;
  end: number;
}

interface Rule {
  /** The secret is the first group that matched, or else the whole match. */
  pattern: RegExp;
  accepts?(secret: string, match: RegExpMatchArray): boolean;
}

const PASSWORD_NAME = 'pass(?:word|wd|phrase)|[_-](?:pass|pwd)';
const KEY_NAME =
  '(?:api|access|secret|private|signing|encrypt(?:ion)?|master|account|auth|license|subscription)[ _-]?key(?:[_-]?base)?';
/** A page token is only a place in a list. */
const TOKEN_NAME = '(?<!(?:page|next|sync|continuation|cancellation)[_-]?)token';
const OTHER_NAME =
  'secret(?:[_-]?(?:value|input))?|credentials?|client-key-data|key[_-]?material|jwt(?:-assertion)?|_gitlab_session';
const NAME = `(?:${PASSWORD_NAME}|${KEY_NAME}|${TOKEN_NAME}|${OTHER_NAME})`;
/** These often name something harmless, so their value has to be long and look made up. Case counts. */
const VAGUE_NAME = [
  '(?<!PUBLIC|CACHE|SESSION|IDEMPOTENCY)_KEY',
  '(?:[aA](?:pp|dmin|es|ES)|[cC](?:lient|onsumer)|[hH]mac|[rR]ole|[sS](?:ervice|hared)|[wW]ebhook)[_-]?[kK]ey',
  String.raw`(?<![\w-]|\w )key`,
  String.raw`\b(?:auth|access|refresh|signature)`,
].join('|');
/** These hold digits, which pass for no secret under any other name. */
const CARD_NAME = 'card[ _-]?number|cv[cv]2?|security[ _-]?code';

const SECRET_FIELD = new RegExp(
  `(?:${NAME}|${CARD_NAME}|authorization|^(?:set[_-]?)?cookies?|^pass|api[_-]?keys)$`,
  'i',
);
const VAGUE_FIELD = new RegExp(`(?:${VAGUE_NAME})$`);
const NAMES_PASSWORD = new RegExp(`${PASSWORD_NAME}|^pass$`, 'i');
const CARD_FIELD = new RegExp(`(?:${CARD_NAME})$`, 'i');
/** The end of a name is all that says what it holds. */
const NAME_TAIL = 40;

/** A variable, a template, a path, or a value that is hidden already. */
const PLACEHOLDER =
  /^(?:\$[{(]|\$[A-Z_]+$|%\w+%$|\{\{|<.*>$|\[REDACTED|[*•x.…]+$|[\w-]{0,12}\.\.\.$|[~.]{1,2}\/|(?:true|false|null|none|undefined)$)/i;
const CODE = /^[a-z_$]+(?:\.[a-z_$]|\d*[([])/i;

/** JSON in a string has backslashes before its quotes. */
const QUOTE = String.raw`\\{0,7}["'\x60]`;
const QUOTED = String.raw`\\{0,7}(?:"((?:[^"\\\n]|\\[^"\\\n]){1,4096})|'([^'\n]{1,4096})|\x60([^\x60\s]{1,4096})\x60)`;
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
const KEY_LABEL = '[A-Z\\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----';
const KEY_LINES = String.raw`(?:(?:\s|\\{1,2}[nr]){0,16}[A-Za-z\d+/=]{16,4096}){1,400}`;

const RULES: Rule[] = [
  { pattern: KNOWN_TOKEN },
  // Azure marks a secret in its middle.
  { pattern: /[\w~.]{3}\dQ~[\w~.-]{31}[\w~.-]*/dg },
  // A private key, whole or cut short.
  {
    pattern: new RegExp(`-----BEGIN ${KEY_LABEL}(?:(?:(?!-----)[^]){1,20000}-----END ${KEY_LABEL}|${KEY_LINES})`, 'dg'),
  },
  // A password in a URL. It may hold an `@` or a slash itself, and a title may end in the middle of it.
  {
    pattern: /:\\?\/\\?\/[^\s:/?#"'<>[]{0,256}:(?!\d{1,5}[/?#…,]|\/)([^\s/"<>]{1,512}|[^\s@"<>]{1,128})(?=@|…)/dg,
    accepts: isValue,
  },
  {
    pattern: /:\/\/([\w-]{20,256})@/dg,
    accepts: looksMadeUp,
  },
  // In a query or a form, where these names are seldom harmless.
  {
    pattern:
      /=(?:(?<=[?&](?:key|auth|code|session|sig|(?:x-\w{1,4}-)?signature)=)|(?<=(?:^|[\s"'])(?:key|auth|code|session)=)(?=[^\s&=]{1,512}&\w))([\w%+/=.~-]{12}[\w%+/=.~-]*)/dgi,
    accepts: looksMadeUp,
  },
  // The secret half of an AWS key has no prefix, but is listed after its id.
  { pattern: /\bA[KS]IA[A-Z\d]{16}["',:\s]{1,8}([A-Za-z\d+/]{40})(?![\w+/])/dg },
  { pattern: /webhook\.office\.com\/webhookb2\/([\w@/-]+)/dg },
  // Apple's passwords for apps.
  { pattern: /password[^\n]{1,40}?\b((?:[a-z]{4}-){3}[a-z]{4})(?![\w-])/dgi },
  { pattern: /\s(?:-u|--user)[ =]["']?[^\s:"']{1,256}:(?!\/\/|\d+\s)([^\s"']+)/dg, accepts: isValue },
  // Programs and files that give a password no name of its own.
  {
    pattern:
      /(?:\bsshpass -p ?|\b(?:mysql\w{0,5}|mariadb) (?:\S{1,64} ){0,8}-p|\blogin \S{1,64}\s{1,8}password )["']?([^\s"']{3}[^\s"']*)/dg,
    accepts: isValue,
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
    accepts: (secret) => looksMadeUp(secret) && !CODE.test(secret) && !secret.startsWith('AWS4-'),
  },
  { pattern: /\bBearer ([\w.~+/=-]{12}[\w.~+/=-]*)/dgi, accepts: looksMadeUp },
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

/** In order, and not overlapping. `name` is that of the field which holds the text. */
export function findSecrets(text: string, name?: string): Span[] {
  const field = name?.slice(-NAME_TAIL) ?? '';
  const isSecret = SECRET_FIELD.test(field)
    ? isLiteralSecret(text, field)
    : VAGUE_FIELD.test(field) && isLongSecret(text);
  if (isSecret) return [{ start: 0, end: text.length }];
  if (text.length < SHORTEST_TEXT) return [];
  const spans: Span[] = [];
  for (const rule of RULES) {
    rule.pattern.lastIndex = 0;
    for (let match = rule.pattern.exec(text); match; match = rule.pattern.exec(text)) {
      const [start, end] = match.indices!.slice(1).find(Boolean) ?? match.indices![0]!;
      if (rule.accepts?.(text.slice(start, end), match) ?? true) spans.push({ start, end });
    }
  }
  return merged(spans);
}

function merged(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (last && span.start <= last.end) last.end = Math.max(last.end, span.end);
    else result.push(span);
  }
  return result;
}

function isValue(text: string): boolean {
  return !PLACEHOLDER.test(text);
}

/** Of a value that is certainly data, and not code. A password can be anything; a key is long, and has no prose. */
function isLiteralSecret(value: string, name: string): boolean {
  if (!isValue(value)) return false;
  return NAMES_PASSWORD.test(name) ? value.trim().length >= 3 : /[^\s]{8}/.test(value) || /^\S*\d\S*$/.test(value);
}

function isLongSecret(value: string): boolean {
  return IS_LONG_VALUE.test(value) && !value.startsWith('/') && !CODE.test(value) && looksMadeUp(value);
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
  if (/["']$/.test(name)) return isLiteralSecret(value, name);
  const isSetting = /^(?:[^a-z\s]+=|--\S*pass\S* )$/.test(name) || (/^\S+=$/.test(name) && !CODE.test(value));
  return isSetting ? isLiteralSecret(value, name) : isValue(value) && !CODE.test(value) && looksMadeUp(value);
}

/** Not a word, a number or a name in camel case. */
function looksMadeUp(value: string): boolean {
  if (value.length < 6 || !/[a-z]/i.test(value)) return false;
  return /\d/.test(value) || (value.length >= 20 && /[A-Z]{2}/.test(value) && /[a-z]/.test(value));
}
