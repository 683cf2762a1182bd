// What a mistyped command, flag or key was probably meant to be.

/** A sentence to append, or nothing if no name is near. */
export function didYouMean(typed: string, names: Iterable<string>, spell = (name: string) => `"${name}"`): string {
  const word = plain(typed);
  let [best, least] = [undefined as string | undefined, Math.max(1, Math.floor(word.length / 3)) + 1];
  for (const name of names) {
    const isStart = word.length >= 3 && plain(name).startsWith(word);
    const edits = Math.min(editDistance(word, plain(name)), isStart ? 1.5 : Infinity);
    if (edits < least && edits < word.length) [best, least] = [name, edits];
  }
  return best === undefined ? '' : ` Did you mean ${spell(best)}?`;
}

/** So that `noCache` and `time_zone` are found. */
function plain(name: string): string {
  return name.toLowerCase().replace(/[-_]/g, '');
}

/** Two neighbours that are swapped count as one edit. */
function editDistance(a: string, b: string): number {
  const rows = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  for (let i = 1; i <= a.length; i++) {
    const [row, above] = [[i], rows[i - 1]!];
    for (let j = 1; j <= b.length; j++) {
      const swap = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? rows[i - 2]![j - 2]! : Infinity;
      row[j] = Math.min(above[j]! + 1, row[j - 1]! + 1, above[j - 1]! + Number(a[i - 1] !== b[j - 1]), swap + 1);
    }
    rows.push(row);
  }
  return rows[a.length]![b.length]!;
}
