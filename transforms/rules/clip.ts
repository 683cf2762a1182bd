/** The start of a text, on one line. */
export function clip(text: string, length: number): string {
  const line = text
    .trimStart()
    .slice(0, length * 4)
    .replace(/\s+/g, ' ')
    .trimEnd();
  // A slice would keep the whole text alive.
  return Buffer.from(truncateAtWord(line, length)).toString();
}

/** Cuts between words where there are any, so that redaction does not meet half a secret, and never inside a character. */
export function truncateAtWord(line: string, length: number): string {
  if (line.length <= length) return line;
  const space = line.lastIndexOf(' ', length - 1);
  const start = line.slice(0, space > length / 4 ? space : length - 1);
  return `${start.replace(/[\ud800-\udbff]$/, '')}…`;
}
