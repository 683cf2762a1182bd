// While another program runs a turn, OpenClaw has stored only its prompt, so nothing there names the turn's log.
import { DAY_MS } from '../../../../transforms/rules/time.js';
import { TURN_OUTCOMES } from '../../../../transforms/rules/turn-codes.js';
import { unpackSums } from '../../../scan/tables/call-sums.js';
import { TURN_COLUMNS, TURN_WIDTH } from '../../../scan/tables/columns.js';
import { nextSessionOf } from '../../../parts/copies.js';
import type { Log } from '../../../parts/logs.js';
import type { Host } from './owners.js';

export const LONGEST_START_MS = 30_000;

const UNFINISHED = TURN_OUTCOMES.indexOf('unfinished');

/** A session whose last prompt has no reply. */
export interface Waiting {
  host: Host;
  /** The time of that prompt, or of a header that has none after it yet. */
  since: number;
}

/** Oldest first. */
export function waitingAmong(hosts: Host[]): Waiting[] {
  const waiting: Waiting[] = [];
  const yesterday = Date.now() - DAY_MS;
  for (const host of hosts) {
    const since = waitingSince(host, yesterday);
    if (since) waiting.push({ host, since });
  }
  return waiting.sort((a, b) => a.since - b.since);
}

/** Whether a log that began at this time can have been begun for the turn. */
export function beganFor(start: number, { since }: Waiting): boolean {
  return start >= since && start <= since + LONGEST_START_MS;
}

/** Pairs logs that OpenClaw ran, but which name no session, with the turns that have no log yet. */
export function* pairWithWaiting(
  logs: Log[],
  hosts: Host[],
  owners: Map<Log, Host>,
  isAgentsOwn: (log: Log) => boolean,
): Generator<[Log, Host]> {
  const nameless = logs.filter((log) => !owners.has(log) && !log.copies[0].session.hosts?.length);
  if (nameless.length === 0) return;
  const lastLogged = new Map<Host, number>();
  for (const [{ last }, host] of owners) lastLogged.set(host, Math.max(last, lastLogged.get(host) ?? 0));
  const waiting = waitingAmong(hosts).filter(({ host, since }) => (lastLogged.get(host) ?? 0) < since);
  for (const log of nameless.sort((a, b) => a.first - b.first)) {
    const [{ ref, session }] = log.copies;
    const isSamePlace = ([own]: Host['copies']): boolean =>
      isAgentsOwn(log) && ref.agent !== undefined
        ? own.ref.agent === ref.agent
        : own.session.facts.cwd === session.facts.cwd;
    const at = waiting.findIndex((one) => beganFor(log.first, one) && isSamePlace(one.host.copies));
    if (at >= 0) yield [log, waiting.splice(at, 1)[0]!.host];
  }
}

/** Every read asks this of every session, so most are ruled out before their turns are loaded. */
function waitingSince({ copies: [part], mirrors }: Host, yesterday: number): number | undefined {
  const { facts, first, last = 0, sums, firstTurn, threads } = part.session;
  // Another model has always answered it, so it can only have changed over just now.
  if (facts.hasReply && mirrors.length === 0 && !threads && last < yesterday) return undefined;
  if (part.transcript.role !== 'live' || unpackSums(sums).some((sum) => sum.last >= last)) return undefined;
  const { turns } = part.tables;
  const row = (nextSessionOf(part)?.firstTurn ?? turns.length / TURN_WIDTH) - 1;
  if (row < firstTurn) return first;
  const at = row * TURN_WIDTH;
  const isUnanswered = turns[at + TURN_COLUMNS.outcome] === UNFINISHED && turns[at + TURN_COLUMNS.calls] === 0;
  return isUnanswered ? turns[at + TURN_COLUMNS.time] : undefined;
}
