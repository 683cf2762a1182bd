// The lines of the list, from the sessions, the filters and the search.
import { addTo } from '../../../transforms/group-by.js';
import { compareSessions } from '../../reports/sessions.js';
import { compilePattern } from '../../search/pattern.js';
import { scopeFilter } from '../../store/filters.js';
import type { Listed } from '../data/collection.js';
import { foldJobs, jobKeyOf, type Job, type Summary } from './jobs.js';
import { listingOf, type Row, type State } from './state.js';

/** Each is looked for among the rows, so more than this are sorted sooner. */
const MAX_MOVED = 100;

export function rowsOf(state: State): Row[] {
  const { inProject, app, agent, kind } = state.filters;
  const isInScope = scopeFilter({ project: inProject ? state.project : undefined, agent });
  const sessions = listingOf(state)
    .sessions.filter((one) => isInScope(one.session))
    .filter((one) => (app ?? one.app.id) === one.app.id && (kind ?? one.session.kind) === one.session.kind)
    .sort(orderOf(state));
  return state.search.query === '' ? treeRows(sessions, state) : searchRows(sessions, state);
}

/** The same after a few sessions have changed, without sorting the rest again. */
export function revisedRows(state: State, revised: Listed[]): Row[] {
  // A run changes its job's line too.
  if (state.search.query !== '' || revised.length > MAX_MOVED || revised.some(jobKeyOf)) return rowsOf(state);
  const [rows, compare] = [[...state.rows], orderOf(state)];
  for (const listed of revised) {
    let at = rows.findIndex(({ key }) => key === listed.key);
    if (at < 0) continue;
    const row = rows[at]!;
    const { depth, isExpanded } = row;
    if (listed.conversations.length !== row.listed.conversations.length) return rowsOf(state);
    const below = rows.splice(at, endOfBranch(rows, at + 1, depth + 1) - at).filter((old) => old.listed !== row.listed);
    if (compare(listed, row.listed) !== 0) {
      // From its first sibling, to the first that it sorts before.
      at = depth === 0 ? 0 : rows.slice(0, at).findLastIndex((other) => other.depth < depth) + 1;
      const comesFirst = (other: Row): boolean =>
        other.depth > depth ||
        (other.depth === depth && (!!other.conversation || compare(listed, other.job ?? other.listed) > 0));
      while (at < rows.length && comesFirst(rows[at]!)) at++;
    }
    rows.splice(at, 0, { ...row, listed }, ...(isExpanded ? conversationRows(listed, depth + 1) : []), ...below);
  }
  return rows;
}

function endOfBranch(rows: Row[], from: number, depth: number): number {
  let end = from;
  while (end < rows.length && rows[end]!.depth >= depth) end++;
  return end;
}

function orderOf({ sort }: State): (a: Summary, b: Summary) => number {
  const compare = compareSessions(sort);
  // By what the list shows, which takes in the estimates.
  return (a, b) => (sort === 'cost' && b.figures().totalCost - a.figures().totalCost) || compare(a.session, b.session);
}

function treeRows(sessions: Listed[], state: State): Row[] {
  const { expanded } = state;
  const byKey = new Map<string | undefined, Listed>(sessions.map((listed) => [listed.key, listed]));
  const children = new Map<string | undefined, Listed[]>();
  for (const listed of sessions) {
    const parent = hasRoot(listed, byKey) ? byKey.get(listed.parent)?.key : undefined;
    addTo(children, parent, listed);
  }

  function branch(listed: Listed, depth: number): Row[] {
    const { key, conversations } = listed;
    const below = children.get(key) ?? [];
    const isExpanded = below.length + conversations.length > 0 ? expanded.has(key) : undefined;
    const row = { key, listed, depth, isExpanded };
    if (!isExpanded) return [row];
    return [row, ...conversationRows(listed, depth + 1), ...below.flatMap((child) => branch(child, depth + 1))];
  }

  return foldJobs(children.get(undefined) ?? [], orderOf(state)).flatMap((one) =>
    'runs' in one ? jobRows(one, one.key, expanded.has(one.key), branch) : branch(one, 0),
  );
}

function jobRows(job: Job, key: string, isExpanded: boolean, branch: (run: Listed, depth: number) => Row[]): Row[] {
  const runs = isExpanded ? job.runs.flatMap((run) => branch(run, 1)) : [];
  return [{ key, listed: job.latest, depth: 0, job, isExpanded }, ...runs];
}

/** Sessions that name each other as parents would otherwise never be listed. */
function hasRoot(listed: Listed, byKey: Map<string | undefined, Listed>): boolean {
  let steps = 0;
  for (let at = byKey.get(listed.parent); at; at = byKey.get(at.parent)) if (++steps > byKey.size) return false;
  return true;
}

function conversationRows(listed: Listed, depth: number): Row[] {
  return listed.conversations
    .map((conversation) => ({ key: `${listed.key}\n@${conversation.number}`, listed, depth, conversation }))
    .reverse();
}

/** The sessions whose titles match, and then the others that have hits, each above its hits. */
function searchRows(sessions: Listed[], state: State): Row[] {
  const { query, hits } = state.search;
  const pattern = compilePattern(query, {});
  const matches = ({ title = '' }: { title?: string | undefined }): boolean => title.search(pattern) >= 0;
  const isTitled = ({ session, conversations }: Listed): boolean => matches(session) || conversations.some(matches);

  function branch(listed: Listed, depth: number): Row[] {
    const { key } = listed;
    const conversations = conversationRows(listed, depth + 1).filter((row) => matches(row.conversation!));
    const found = (hits.get(key) ?? []).map((hit, at) => ({ key: `${key}\n#${at}`, listed, depth: depth + 1, hit }));
    return [{ key, listed, depth }, ...conversations, ...found];
  }

  const [titled, others]: [Row[][], Row[][]] = [[], []];
  for (const one of foldJobs(
    sessions.filter((listed) => hits.has(listed.key) || isTitled(listed)),
    orderOf(state),
  )) {
    if ('runs' in one) {
      // A job's name is in every run, but any other hit is worth seeing at once.
      const [key, isNamed] = [`${one.key}\n/${query}`, matches(one.session)];
      (isNamed ? titled : others).push(jobRows(one, key, state.expanded.has(key) === isNamed, branch));
    } else {
      (isTitled(one) ? titled : others).push(branch(one, 0));
    }
  }
  return [...titled, ...others].flat();
}
