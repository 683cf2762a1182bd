// Finds the passwords in command lines. What a short flag such as `-p` means depends on the program.
import { isValue, PROSE, QUOTE, type Span } from './values.js';

interface Program {
  name: string;
  /** Matches the flag, whose value is the rest of its word or else the next word. */
  flag: RegExp;
  /** A word that must come before the flag. */
  subcommand?: string;
  /** Given alone, the flag asks for the password. */
  isAttached?: boolean;
  /** What comes before the password in the value. */
  prefix?: RegExp;
  /** The word at which the arguments of another program begin. */
  until?: RegExp;
}

const PROGRAMS: Program[] = [
  { name: 'mysql[a-z_]{0,12}|mariadb(?:-[a-z]{1,12})?|7z[az]?|(?:un)?rar', flag: /^-p/, isAttached: true },
  { name: 'docker|podman|nerdctl|buildah|skopeo|helm|oras|crane|az|oc|cf', subcommand: 'login', flag: /^-p=?/ },
  { name: '(?:redis|valkey|keydb)-(?:cli|benchmark)', flag: /^(?:-a|--pass)$/ },
  { name: 'sshpass', flag: /^-p/, until: /^(?:\S*\/)?(?:ssh\S*|scp|sftp|rsync)$/ },
  { name: 'mongo(?:sh|dump|restore|export|import)?|cqlsh', flag: /^-p$/ },
  { name: 'sqlcmd|bcp|mosquitto_[ps]ub|ipmitool|(?:un)?zip', flag: /^-P/ },
  { name: 'ldap[a-z]{3,6}', flag: /^-w/ },
  { name: 'curl', flag: /^(?:-[sSfLkvi]{0,6}[uU]|--(?:proxy-)?user(?:=|$))/, prefix: /^[^:]*:/ },
  { name: 'openssl', flag: /^-pass(?:in|out|word)?$/, prefix: /^pass:/ },
  { name: 'keytool|jarsigner', flag: /^-\w*pass$/ },
];

const NAMES = PROGRAMS.map(({ name }) => `(${name})`).join('|');
const IN_TEXT = new RegExp(String.raw`(?:\b|(?<=\\[nt]))(?:${NAMES})(?:\.exe)?(?=[\s"'\\])`, 'g');
const ALONE = new RegExp(String.raw`^(?:\S{0,200}[/\\])?(?:${NAMES})(?:\.exe)?$`);
/** A container is often named after its program, as in `--name mysql -p3306:3306`. */
const PORTS = /^[\d.:]{1,24}:\d+$/;
const MAX_ARGUMENTS = 100;

const QUOTED = String.raw`"((?:[^"\\]|\\[^]){0,8192})"|'([^']{0,8192})'|\\{1,7}"([^"]{0,8192}?)\\{1,7}"|\\{0,7}["']([^"'\n]{1,400})(?=…$)`;
/** Spaces, or the break in a line that is continued. */
const SPACE = String.raw`(?:[ \t]|[\\^\x60]\r?\n|\\ |\\{3}n){1,200}`;
/** A word may end in quotes, as in `-p'…'`. Any other quote closes the string that holds the command. */
const SHELL_WORD = new RegExp(
  String.raw`${SPACE}(?:(-[a-zA-Z]|[\w.@-]{1,64}[=:])?(?:${QUOTED})|(?!#)((?:\$\([^()\n]{0,200}\)|[^\s"'\x60\\;|&]|\\[^\w\s"'\\]){1,8192}))`,
  'dy',
);
/** In code or JSON. An item with no quotes is a variable. */
const LIST_ITEM = new RegExp(String.raw`\s{0,64},[\s[]{0,64}(?:f?(?:${QUOTED})|[\w.]{1,64})`, 'dy');
const YAML_ITEM = new RegExp(String.raw`\r?\n[ \t]{0,32}- (?:${QUOTED}|(\S{1,512})(?=\r?\n|$))`, 'dy');
const LIST_START = new RegExp(`${QUOTE}(?=,)`, 'y');

/** An argument without its quotes. */
interface Word {
  text: string;
  /** Where the part from `offset` on lies. */
  spanFrom(offset: number): Span;
}

export function findCommandPasswords(text: string): Span[] {
  const spans: Span[] = [];
  const wordEnds = new Map<Program, Set<number>>();
  IN_TEXT.lastIndex = 0;
  for (let match = IN_TEXT.exec(text); match; match = IN_TEXT.exec(text)) {
    const program = programOf(match);
    const ends = wordEnds.get(program) ?? new Set();
    // As in `mysql -h mysql`: what follows has been read already.
    if (ends.has(IN_TEXT.lastIndex)) continue;
    const words = wordsAt(text, IN_TEXT.lastIndex);
    const texts = words.map((word) => word.text);
    for (const [at, offset] of passwordsOf(program, texts)) spans.push(words[at]!.spanFrom(offset));
    for (const word of words.slice(0, MAX_ARGUMENTS / 2)) {
      if (program.until?.test(word.text)) break;
      wordEnds.set(program, ends.add(word.spanFrom(0).end));
    }
  }
  return spans;
}

/** The same where each argument is a string: which of them hold a password, and from which offset. */
export function findArgumentPasswords(strings: string[]): [at: number, offset: number][] {
  return strings.flatMap((string, at) => {
    const match = ALONE.exec(string);
    if (!match) return [];
    const found = passwordsOf(programOf(match), strings.slice(at + 1, at + 1 + MAX_ARGUMENTS));
    return found.map(([index, offset]): [number, number] => [at + 1 + index, offset]);
  });
}

function programOf(match: RegExpMatchArray): Program {
  return PROGRAMS[match.slice(1).findIndex(Boolean)]!;
}

function wordsAt(text: string, start: number): Word[] {
  LIST_START.lastIndex = start;
  const isList = LIST_START.test(text);
  const pattern = isList ? LIST_ITEM : /[\r\n]/.test(text.charAt(start)) ? YAML_ITEM : SHELL_WORD;
  pattern.lastIndex = isList ? LIST_START.lastIndex : start;
  const words: Word[] = [];
  for (let match; words.length < MAX_ARGUMENTS && (match = pattern.exec(text));) {
    const [first, last = first] = match.indices!.slice(1).filter(Boolean);
    const head = first === last ? '' : text.slice(...first!);
    const [from, end] = last ?? [match.index, match.index];
    words.push({
      text: head + text.slice(from, end),
      spanFrom: (offset) => ({ start: from + Math.max(0, offset - head.length), end }),
    });
  }
  return words;
}

function passwordsOf(program: Program, words: string[]): [at: number, offset: number][] {
  const found: [number, number][] = [];
  let isActive = !program.subcommand;
  for (const [index, word] of words.entries()) {
    if (program.until?.test(word)) break;
    isActive ||= word === program.subcommand;
    const flag = isActive && program.flag.exec(word)?.[0];
    if (!flag || (flag === word && program.isAttached)) continue;
    const [at, start] = flag === word ? [index + 1, 0] : [index, flag.length];
    const value = words[at]?.slice(start) ?? '';
    const prefix = program.prefix ? program.prefix.exec(value)?.[0] : '';
    if (prefix === undefined) continue;
    const password = value.slice(prefix.length);
    const isOther = at > index && !prefix && (value.startsWith('-') || (!value.includes(' ') && PROSE.test(value)));
    if (password && !isOther && !PORTS.test(password) && isValue(password)) found.push([at, start + prefix.length]);
  }
  return found;
}
