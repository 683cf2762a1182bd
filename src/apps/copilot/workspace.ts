// A session's `workspace.yaml`: a flat map, of which a few scalars are read.
import type { SessionInfo } from '../../index.js';

const MAX_GENERATED_LENGTH = 80;
const NAME_OF_FORK = / \(fork(?: \d+)?\)$/;

export function readWorkspace(yaml: string): SessionInfo {
  const [name, summary, isUserNamed] = ['name', 'summary', 'user_named'].map((key) => scalarOf(key, yaml));
  const cwd = scalarOf('cwd', yaml);
  // Before `user_named`, a `name` was always the user's.
  if (name && isUserNamed !== 'false') return { cwd, title: name };
  // Until one is generated it is the whole first prompt, and a fork has its origin's. The log names those better.
  const title = name ?? summary ?? '';
  const isTitle = title !== '' && title.length <= MAX_GENERATED_LENGTH && !NAME_OF_FORK.test(title);
  return { cwd, title: isTitle ? title : undefined };
}

/** On one line, however it is quoted or folded. */
function scalarOf(key: string, yaml: string): string | undefined {
  const stored = new RegExp(`^${key}:(.*(?:(?:\\r?\\n)+[ \\t].*)*)`, 'm').exec(yaml)?.[1] ?? '';
  const text = stored
    .replace(/^ *[|>][-+\d]*(?=\r?\n)/, '')
    .replaceAll(/\s*\n\s*/g, ' ')
    .trim();
  if (/^\s*'/.test(stored)) return text.slice(1, -1).replaceAll("''", "'") || undefined;
  if (!/^\s*"/.test(stored)) return text === '' || text === 'null' ? undefined : text;
  try {
    return (JSON.parse(text) as string).replaceAll(/\s*\n\s*/g, ' ') || undefined;
  } catch {
    // It has an escape that JSON lacks.
    return text.slice(1, -1);
  }
}
