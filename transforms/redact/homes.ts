// Home folders and user names. A transcript can come from any machine, so a home is known by its shape, and the names
// are learned from the homes that have been seen.
import type { Text } from './secrets.js';
import { isAccountAt, isDistinctive } from './user-names.js';
import type { Span } from './values.js';

const HOME_MASK = '~';
const USER_MASK = '[USER]';

/** Also as JSON and URLs write it. */
const SLASH = String.raw`(?:\\{0,8}/|\\{1,8}|%2[Ff]|%5[Cc])`;
/** An escaped line break or a colour code ends in a letter, but is no part of the word after it. */
const AFTER_ESCAPE = String.raw`(?<=\\[nrt]|\[[\d;]{0,16}m|%[\dA-F]{2})`;
/** Not `src/home/x`, `example.com/home/x` or `</root>`. */
const PATH_START = String.raw`(?:(?<![\p{L}\d_.~)}\]<@*\\])|${AFTER_ESCAPE})`;
const WORD_START = String.raw`(?:(?<![\p{L}\d])|${AFTER_ESCAPE})`;
const WORD_END = String.raw`(?![\p{L}\d])`;
const NAME = String.raw`[\p{L}\d_](?:[\p{L}\p{M}\d_.@~-]{0,62}[\p{L}\p{M}\d_])?`;
/** Windows allows `Ada King`. */
const SPACED_NAME = String.raw`${NAME}(?:(?:(?: |%20)\p{Lu}[\p{L}.'-]{0,30}){1,3}(?=${SLASH}|["']|$))?`;
const DRIVE = String.raw`(?:[A-Za-z](?::|%3[Aa])|(?:/mnt|/cygdrive)?/[a-z])`;

const HOME = new RegExp(
  `${PATH_START}(?:${DRIVE}${SLASH}(?:[Uu]sers|USERS)${SLASH}(${SPACED_NAME})` +
    `|(?:/var|/usr|/export)?${SLASH}(?:(?:home|Users)${SLASH}(${NAME})|(root)(?![\\w-]|\\.\\w)))(?=(${SLASH})?)`,
  'gu',
);

/** Claude Code and Pi name a project's folder after its path, with dashes. `--home-dir` is a flag. */
const DASHED_START = String.raw`(?:(?<=[\\/])--?|(?<![\p{L}\d-])(?:-|(?:--)?[A-Za-z]--))`;
const DASHED_HOME = new RegExp(
  String.raw`${DASHED_START}(?:home|Users)-[\p{L}\d_]+|(?<=[\\/])--?root${WORD_END}`,
  'gu',
);

/** Folders that are no one's, and the pages of a site. */
const NO_USER = /^(?:Shared|Public|Default|linuxbrew|\d+|.+\.(?:html?|php|css|[jt]sx?))$/;
/** These hold a folder for certain. */
const FOLDER_FIELDS = new Set<string | undefined>(['cwd', 'project']);
/** Programs read these, and a user called `codex` or `message` must not change them. */
// oxfmt-ignore
const FIXED_FIELDS = new Set<string | undefined>([
  'keys', 'type', 'role', 'kind', 'origin', 'outcome', 'stopReason', 'severity', 'app', 'model', 'provider', 'mimeType',
  'by', 'dimension', 'period',
]);
/** Bounds the patterns, whatever a transcript lists. */
const MAX_NAMES = 500;

export interface Homes {
  /** Home folders that are not in a usual place, such as `/srv/people/ada`. */
  folders?: string[] | undefined;
  /** User names that no home folder may show. */
  users?: string[] | undefined;
}

/** Finds home folders and user names in texts, and remembers the names for later texts. */
export class HomeFinder {
  readonly #folders: RegExp | undefined;
  /** In lower case, and whether each is masked as a word anywhere. */
  readonly #names = new Map<string, boolean>();
  #patterns: { word: RegExp; dashed: RegExp } | undefined;

  constructor({ folders = [], users = [] }: Homes = {}) {
    const paths = folders.map((folder) => folder.split(/[\\/]+/)).filter((names) => names.some(Boolean));
    const forms = paths.flatMap((names) => {
      const path = names.slice(0, names.findLastIndex(Boolean) + 1);
      this.#add(path.at(-1)!, true);
      return [PATH_START + path.map(literal).join(SLASH), `(?<=[\\\\/])-?${dashed(path.join('/'))}`];
    });
    this.#folders = forms.length > 0 ? new RegExp(`(?:${forms.join('|')})${WORD_END}`, 'gu') : undefined;
    for (const user of users) this.#add(user, true);
  }

  /** A name can stand in a text that comes before any path with it, as a title does. */
  learnFolder(cwd: string | undefined): void {
    if (cwd) this.#homesIn({ text: cwd, name: 'cwd' });
  }

  /** The spans of each text, which may overlap. */
  find(texts: Text[]): Span[][] {
    const homes = texts.map((text) => this.#homesIn(text));
    return texts.map((text, at) => [...homes[at]!, ...this.#namesIn(text)]);
  }

  #homesIn({ text, name: field }: Text): Span[] {
    const homes = [...text.matchAll(HOME)].filter(([, windows, unix, root, slash]) => {
      const name = (windows ?? unix ?? root)!;
      if (NO_USER.test(name)) return false;
      // `/home/about` may well be a page, and "about" no one's name.
      this.#add(name, slash !== undefined || FOLDER_FIELDS.has(field));
      return true;
    });
    const others = [DASHED_HOME, this.#folders].flatMap((pattern) => (pattern ? [...text.matchAll(pattern)] : []));
    return [...homes, ...others].map((match) => spanOf(match, HOME_MASK));
  }

  #namesIn(text: Text): Span[] {
    if (this.#names.size === 0) return [];
    const { word, dashed: inFolder } = (this.#patterns ??= patternsOf([...this.#names.keys()]));
    const words = FIXED_FIELDS.has(text.name) ? [] : [...text.text.matchAll(word)];
    return [
      ...[...text.text.matchAll(inFolder)].map((match) => spanOf(match, HOME_MASK)),
      ...words
        .filter((match) => this.#names.get(match[0].toLowerCase()) || isAccountAt(text, spanOf(match, USER_MASK)))
        .map((match) => spanOf(match, USER_MASK)),
    ];
  }

  #add(given: string, isCertain: boolean): void {
    const name = given.toLowerCase();
    const known = this.#names.get(name);
    if (known || name === '' || (known === undefined && this.#names.size === MAX_NAMES)) return;
    if (known === undefined) this.#patterns = undefined;
    this.#names.set(name, isCertain && isDistinctive(name));
  }
}

function patternsOf(names: string[]): { word: RegExp; dashed: RegExp } {
  names.sort((a, b) => b.length - a.length);
  return {
    word: new RegExp(`${WORD_START}(?:${names.map(literal).join('|')})${WORD_END}`, 'giu'),
    dashed: new RegExp(
      `(?:(?<![\\p{L}\\d])[a-z]-)?--?(?:home|Users)-(?:${names.map(dashed).join('|')})${WORD_END}`,
      'giu',
    ),
  };
}

function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}

/** Programs differ in which characters they turn into dashes. */
function dashed(text: string): string {
  return text.replace(/[^A-Za-z\d]/gu, (character) => `(?:-|${literal(character)})`);
}

function spanOf({ index, 0: found }: RegExpExecArray, mask: string): Span {
  return { start: index, end: index + found.length, mask };
}
