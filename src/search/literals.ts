// Finds text that every match of a regular expression must hold, so that it can be searched for as a literal is.

const TOKEN =
  /\\[pPu]\{[^}]*\}|\\u[\da-f]{4}|\\x..|\\c.|\\k<[^>]*>|\\\d+|\\.|\[(?:\\.|[^\]\\])*\]|\((?:\?<\w+>|\?<?[^:]|\?:)?|\{[\d,]+\}|./gisu;
const LITERAL = /^(?:\\[^\w]|[^\\^$.*+?()[\]{}|])$/u;
/** A group whose text is part of the match, with the expression's own flags. */
const PLAIN_GROUP = /^\((?:\?:|\?<\w+>)?$/;
const OPTIONAL = /^(?:[?*]|\{0+[,}])/;

/** Every match holds one of these. Undefined where no such text can be told. The expression must be valid. */
export function requiredLiterals(source: string): string[] | undefined {
  return inAlternatives(source.match(TOKEN)?.toReversed() ?? []);
}

/** Takes tokens off the end of the list, up to and including the group's closing bracket. */
function inAlternatives(tokens: string[]): string[] | undefined {
  const branches = [inSequence(tokens)];
  while (tokens.pop() === '|') branches.push(inSequence(tokens));
  return branches.includes(undefined) ? undefined : (branches.flat() as string[]);
}

/** Of all that a sequence requires, what is least likely to be found: the set whose shortest text is longest. */
function inSequence(tokens: string[]): string[] | undefined {
  const required: string[][] = [];
  let run = '';
  for (let token = tokens.at(-1); token !== undefined && token !== '|' && token !== ')'; token = tokens.at(-1)) {
    tokens.pop();
    const inner = token.startsWith('(') ? inAlternatives(tokens) : undefined;
    const isRequired = !OPTIONAL.test(tokens.at(-1) ?? '');
    if (inner && isRequired && PLAIN_GROUP.test(token)) required.push(inner);
    if (isRequired && LITERAL.test(token)) {
      run += token.replace(/^\\/, '');
    } else {
      required.push([run]);
      run = '';
    }
  }
  const shortest = (texts: string[]): number => Math.min(...texts.map(({ length }) => length));
  return [...required, [run]].filter((texts) => shortest(texts) > 0).sort((a, b) => shortest(b) - shortest(a))[0];
}
