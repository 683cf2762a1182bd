// Cuts a long reply into pieces for a chat. A cut depends only on the text before it, so the pieces are the same
// however the text arrives.

export interface Chunking {
  minChars: number;
  maxChars: number;
  breakPreference?: 'paragraph' | 'newline' | 'sentence';
}

/** From the best place to cut to the worst. */
const BREAKS = { paragraph: /\n\n/g, newline: /\n/g, sentence: /[.!?]\s|[。！？]/g, word: /\s/g };

const FENCE = /^ {0,3}(```|~~~)[^\n]*/gm;

interface Fence {
  start: number;
  end: number;
  opening: string;
  mark: string;
}

/** The pieces that are complete. The rest of the text is one too, once it is whole. */
export function splitIntoChunks(text: string, chunking: Chunking, isWhole: boolean): string[] {
  const chunks: string[] = [];
  let rest = text;
  for (let cut; (cut = nextCut(rest, chunking)); rest = cut.rest) chunks.push(cut.chunk);
  return isWhole ? [...chunks, rest] : chunks;
}

function nextCut(text: string, chunking: Chunking): { chunk: string; rest: string } | undefined {
  const max = Math.max(1, Math.floor(chunking.maxChars));
  const min = Math.max(1, Math.min(chunking.minChars, max));
  const window = text.slice(0, max);
  const fences = fencesIn(window);
  const fenceAt = (at: number) => fences.find(({ start, end }) => at > start && at <= end);
  const breaks = (pattern: RegExp) =>
    [...window.matchAll(pattern)].map((match) => match.index + match[0].length).filter((at) => at >= min);
  const outsideCode = (pattern: RegExp) => breaks(pattern).filter((at) => !fenceAt(at));

  let at = outsideCode(BREAKS[chunking.breakPreference ?? 'paragraph'])[0];
  if (at === undefined && text.length <= max) return undefined;
  for (const pattern of Object.values(BREAKS)) at ??= outsideCode(pattern).at(-1);
  const fence = at === undefined ? fenceAt(max) : undefined;
  if (fence) {
    // Each piece must be valid Markdown, so the fence is closed and opened again.
    const room = max - fence.mark.length - 1;
    const body = fence.start + fence.opening.length + 1;
    const lineEnd = window.lastIndexOf('\n', room);
    const end = lineEnd > body ? lineEnd : betweenCharacters(text, room);
    const rest = `${fence.opening}\n${text.slice(end).replace(/^\n/, '')}`;
    if (end > body) return { chunk: `${text.slice(0, end)}\n${fence.mark}`, rest };
  }
  at ??= betweenCharacters(text, max);
  return { chunk: text.slice(0, at), rest: text.slice(at) };
}

function betweenCharacters(text: string, at: number): number {
  return at > 1 && /[\ud800-\udbff]/.test(text.charAt(at - 1)) ? at - 1 : at;
}

function fencesIn(text: string): Fence[] {
  const fences: Fence[] = [];
  for (const { 0: line, 1: mark = '', index } of text.matchAll(FENCE)) {
    const open = fences.find(({ end }) => end === Infinity);
    if (!open) fences.push({ start: index, end: Infinity, opening: line, mark });
    else if (open.mark === mark) open.end = index + line.length;
  }
  return fences;
}
