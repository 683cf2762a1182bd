import { setImmediate } from 'node:timers/promises';
import { defined } from '../../transforms/json-fields.js';
import { Redactor } from '../../transforms/redact/redactor.js';
import { findSecrets } from '../../transforms/redact/secrets.js';
import { merged, type Span } from '../../transforms/redact/values.js';
import { isoTime } from '../../transforms/rules/time.js';
import { sourceName } from '../sources/source.js';
import { sessionsPassing } from '../store/filters.js';
import type { Session } from '../store/sessions/session.js';
import type { StoredSession } from '../store/sessions/stored-session.js';
import type { Snapshot } from '../store/store.js';
import { Finder, type Found } from './finder.js';
import { masksIn } from './masked-text.js';
import { SEARCH_ROLES, type SearchHit, type SearchOptions } from './options.js';
import { snippetOf } from './snippet.js';

/** Files are skipped synchronously, so other callbacks get a turn after this many sessions. */
const SESSIONS_PER_TURN = 64;
/** A search that ends at its first hits should not pay for starting threads. */
const SESSIONS_BEFORE_WORKERS = 8;

/**
 * The hits of a query: newest session first, and in stored order within one. A passage that is stored several times is
 * one hit, in the session that had it first.
 */
export async function* searchSnapshot(
  { sessions: all, problems }: Snapshot,
  query: string,
  options: SearchOptions = {},
): AsyncGenerator<SearchHit> {
  const unknown = options.roles?.find((role) => !SEARCH_ROLES.includes(role));
  if (unknown) throw new RangeError(`There is no role "${String(unknown)}". Use: ${SEARCH_ROLES.join(', ')}.`);
  const finder = new Finder(query, options);
  for (const problem of problems) options.onProblem?.(problem);
  const sessions = sessionsPassing(all, options);
  const originals = new Originals(finder, sessions);
  const seen = new Set<number>();
  const { limit = Infinity } = options;
  try {
    for (const [at, stored] of sessions.entries()) {
      if (seen.size >= limit) return;
      if (at % SESSIONS_PER_TURN === 0) await setImmediate();
      options.signal?.throwIfAborted();
      if (at === SESSIONS_BEFORE_WORKERS) finder.lookAhead(sessions.slice(at));
      const parts = await finder.candidates(stored);
      if (parts.length === 0) continue;
      for await (const found of finder.find(parts)) {
        if (seen.has(found.identity) || (await originals.isCopy(found, stored))) continue;
        seen.add(found.identity);
        yield hitOf(found, stored.session, finder.pattern, options);
        if (seen.size >= limit) return;
      }
    }
  } finally {
    finder.close();
  }
}

/** A fork comes up before the session that it copied, so that one has to be searched ahead of its turn. */
class Originals {
  readonly #finder: Finder;
  readonly #sessions: StoredSession[];
  readonly #identities = new Map<StoredSession, Set<number>>();

  constructor(finder: Finder, sessions: StoredSession[]) {
    this.#finder = finder;
    this.#sessions = sessions;
  }

  async isCopy({ ownTime: time = Infinity, identity }: Found, { created = 0 }: StoredSession): Promise<boolean> {
    if (time >= created) return false;
    for (const other of this.#sessions) {
      const mayHoldIt = (other.created ?? Infinity) < created && (other.updated ?? 0) >= time;
      if (mayHoldIt && (await this.#identitiesOf(other)).has(identity)) return true;
    }
    return false;
  }

  async #identitiesOf(stored: StoredSession): Promise<Set<number>> {
    let identities = this.#identities.get(stored);
    if (identities) return identities;
    this.#identities.set(stored, (identities = new Set()));
    for await (const { identity } of this.#finder.find(await this.#finder.candidates(stored))) identities.add(identity);
    return identities;
  }
}

function hitOf(
  found: Found,
  session: Session,
  pattern: RegExp,
  { redact, masksFirst, homes }: SearchOptions,
): SearchHit {
  const { source, line, time, id, role, tool, matched, match } = found;
  const { id: sessionId, title, agent } = session;
  const place = defined({
    sessionId,
    title,
    agent,
    timestamp: isoTime(time),
    role,
    tool,
    id,
    file: sourceName(source),
    line,
  });
  const secrets = masksFirst ? masksIn(matched.text) : redact ? secretsOf(found) : undefined;
  const spans = secrets && homes ? merged([...secrets, ...homes.find([matched])[0]!]) : secrets;
  const { masked, ...snippet } = snippetOf(pattern, matched.text, match, spans);
  if (!secrets) return { ...place, ...snippet };
  const redactor = new Redactor(homes);
  return { ...redactor.redact(place), ...snippet, masked: masked + redactor.masked };
}

/** A secret may begin in another of the entry's texts. */
function secretsOf({ passages, matched }: Found): Span[] {
  const texts = passages.flatMap((passage) => passage.texts);
  return findSecrets(texts)[texts.indexOf(matched)]!;
}
