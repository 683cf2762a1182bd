// A user called `root` or `dev` is masked only where the word names an account, so that "the root cause" stays.
import type { Text } from './secrets.js';
import type { Span } from './values.js';

const MIN_LENGTH = 4;
const CONTEXT = 120;

/** Stock accounts, and names that are also words. */
const COMMON = new Set(
  `admin administrator agent agents alpine apps assistant backup build builder centos claude client cloud code coder
  codespace codex components copilot dashboard data debian default demo deploy desktop developer docker files gemini
  github guest home host index jenkins linux local main manager master node openclaw opencode operator owner page
  postgres profile project projects python root runner sandbox server service settings staff student support system
  temp test tester tool ubuntu user username users vagrant vscode work worker workspace
  bill chase dawn drew frank grace grant hope jack lane mark miles rich rose will`.split(/\s+/),
);

const BEFORE_ACCOUNT = new RegExp(
  `(?:${[
    String.raw`(?:\b(?:home|users|media|mail)(?:[\\/]+|%2F|%5C)|(?<![\w~])~|-of-)`,
    String.raw`(?:user(?:_?name)?|logname|login|owner)\\*["']?(?:=|: ?)\\*["']?`,
    String.raw`[=,]\d+\(`,
    // The owner and the group in `ls -l`.
    String.raw`[-dlbcps][-rwxsStT]{9}[.@+]? +\d+ +(?:\S+ +)?`,
    String.raw`\b(?:chown(?: -\w+)* (?:[\w.-]+:)?|sudo -u |su (?:- )?|--user |logged in as )`,
  ].join('|')})$`,
  'i',
);
/** An address or a shell's prompt, a line of `/etc/passwd`, and one of `ps aux`. Not `node@22`. */
const AFTER_ACCOUNT = /^(?:@(?!latest\b|next\b|\d+(?:\.\d+){0,2}(?![.\d]))[\w-]|:[x*]:\d| +\d+ +\d+\.\d +\d)/;
/** Where the name alone is a value, as in the output of `whoami`. */
const ACCOUNT_FIELD = /^(?:text|content|stdout|output|aggregated|user(?:_?name)?|logname|login|owner)$/i;

/** Whether a word that equals this name, given in lower case, can be taken for it anywhere. */
export function isDistinctive(name: string): boolean {
  return name.length >= MIN_LENGTH && !COMMON.has(name);
}

export function isAccountAt({ text, name = '' }: Text, { start, end }: Span): boolean {
  const [before, after] = [text.slice(Math.max(0, start - CONTEXT), start), text.slice(end, end + CONTEXT)];
  const isAlone = (before + after).trim() === '' && ACCOUNT_FIELD.test(name);
  return isAlone || AFTER_ACCOUNT.test(after) || BEFORE_ACCOUNT.test(before);
}
