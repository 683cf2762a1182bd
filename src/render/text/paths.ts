// Paths share their starts, so it is the end that has to stay.
import { addTo } from '../../../transforms/group-by.js';
import { truncate, truncateStart, widthOf } from './terminal-text.js';

/** Less than this has no room for two parts of a path. */
const MIN_SPLIT_WIDTH = 6;

/** For a tool's argument, which may as well be a command or a pattern. */
export function isPath(text: string): boolean {
  return /[\\/]/.test(text) && !/\s/.test(text);
}

/** Keeps the end of a path, and the start of anything else. */
export function truncateArgument(text: string, width: number): string {
  return isPath(text) && width > 0 ? truncateStart(text, width) : truncate(text, width);
}

/** The end of each path. Those that end alike also keep the last place where they differ: `…work-a…/src/app`. */
export function shortenPaths(paths: Iterable<string>, width: number): Map<string, string> {
  const alike = new Map<string, string[]>();
  for (const path of new Set(paths)) addTo(alike, truncateStart(path, width), path);
  return new Map(
    [...alike].flatMap(([end, group]) =>
      group.length === 1 || width < MIN_SPLIT_WIDTH ? group.map((path) => [path, end]) : tellApart(group, width),
    ),
  );
}

function tellApart(paths: string[], width: number): [path: string, short: string][] {
  const shared = sharedEnd(paths);
  // The name that differs is shown to its end, if that is near.
  const restOfName = shared.search(/[\\/]/);
  const end = restOfName <= width / 4 ? shared.slice(Math.max(0, restOfName)) : shared;
  const shortEnd = truncateStart(end, Math.floor(width / 2));
  const startOf = (path: string): string => path.slice(0, path.length - end.length);
  const starts = shortenPaths(paths.map(startOf), width - Math.max(1, widthOf(shortEnd)));
  return paths.map((path) => [path, starts.get(startOf(path))! + shortEnd]);
}

function sharedEnd([first = '', ...others]: string[]): string {
  const characters = Array.from(first);
  let end = '';
  while (characters.length > 0 && others.every((other) => other.endsWith(characters.at(-1)! + end)))
    end = characters.pop()! + end;
  return end;
}
