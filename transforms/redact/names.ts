// The names under which secrets are kept, as parts of patterns that ignore case.

export const PASSWORD_NAME =
  'pass(?:word|wd|phrase)|pwd|[_-](?:pass|pw)|(?:ssh|db|store|key|require)pass|rediscli_auth';
const KEY_NAME =
  '(?:api|access|secret|private|signing|encrypt(?:ion)?|master|account|auth|license|subscription)[ _-]?key(?:[_-]?base)?';
/** A page token is only a place in a list. A PAT is a personal access token. */
const TOKEN_NAME = '(?<!(?:page|next|sync|continuation|cancellation)[_-]?)token|pat(?<![a-z]pat)';
const OTHER_NAME =
  'secret(?:[_-]?(?:value|input))?|credentials?|client-key-data|key[_-]?material|jwt(?:-assertion)?|_gitlab_session';
export const NAME = `(?:${PASSWORD_NAME}|${KEY_NAME}|${TOKEN_NAME}|${OTHER_NAME})`;
/** These often name something harmless, so their value has to be long and look made up. Case counts. */
export const VAGUE_NAME = [
  '(?<!PUBLIC|CACHE|SESSION|IDEMPOTENCY)_KEY',
  '(?:[aA](?:pp|dmin|es|ES)|[cC](?:lient|onsumer)|[hH]mac|[rR]ole|[sS](?:ervice|hared)|[wW]ebhook)[_-]?[kK]ey',
  String.raw`(?<![\w-]|\w )key`,
  String.raw`\b(?:auth|access|refresh|signature)`,
].join('|');
/** These hold digits, which pass for no secret under any other name. */
export const CARD_NAME = 'card[ _-]?number|cv[cv]2?|security[ _-]?code';

/** `PWD` is also the working directory, and `pat` a pattern. */
export function isHarmlessHomonym(name: string, value: string): boolean {
  if (/(?<![_-])pwd\W*$/i.test(name)) return /^(?:[/~]|[a-z]:[\\/]|\$)/i.test(value);
  if (!/pat\W*$/i.test(name)) return false;
  return !/^[\w+/=.-]{8,}…?$/.test(value) || !(name.includes('PAT') || /\d|[a-z]{16}/i.test(value));
}
