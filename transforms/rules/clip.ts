/**
 * The start of a text, on one line. It is cut between words where there are any, so that redaction does not meet half a
 * secret, and never inside a character.
 */
export function clip(text: string, length: number): string {
  const line = text
    .trimStart()
    .slice(0, length * 4)
    .replace(/\s+/g, ' ')
    .trimEnd();
  const space = line.lastIndexOf(' ', length - 1);
  const cut = line.slice(0, space > length / 4 ? space : length - 1).replace(/[\ud800-\udbff]$/, '');
  // A slice would keep the whole text alive.
  return Buffer.from(line.length <= length ? line : `${cut}…`).toString();
}
