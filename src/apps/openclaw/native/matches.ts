// Pairs mirrored replies with the logs that ran their turns, where neither names the other.
import { ACP } from '../../../../transforms/formats/openclaw/native-runs.js';
import type { Log } from '../../../parts/logs.js';
import { isFirstTurn, lastCallOf, LONGEST_DELAY_MS, USUAL_DELAY_MS, type Mirror } from './mirrors.js';
import { LONGEST_START_MS } from './running-turns.js';
import type { Host } from './owners.js';

interface Match {
  host: Host;
  mirror: Mirror;
  log: Log;
  /** The time of the log's call that wrote the reply. */
  callTime: number;
  hasSameOpening: boolean;
}

/** OpenClaw stores a reply about this long after the other program does. */
const TYPICAL_DELAY_MS = 500;

/**
 * Every possible pair, the likeliest first. The runs of a cron job have the same counts, so the same opening prompt
 * decides, and then the time. `fits` says whether the log can be of the reply's program.
 */
export function findMatches(
  replies: { host: Host; mirror: Mirror }[],
  logs: Log[],
  fits: (mirror: Mirror, log: Log) => boolean,
  isAgentsOwn: (log: Log) => boolean,
): Match[] {
  const matches: Match[] = [];
  // One sweep through time, since a job that runs every few minutes has thousands of each.
  const waiting = logs.toSorted((a, b) => b.first - a.first);
  let open: Log[] = [];
  for (const { host, mirror } of replies.toSorted((a, b) => a.mirror.time - b.mirror.time)) {
    while (waiting.length > 0 && waiting.at(-1)!.first <= mirror.time) open.push(waiting.pop()!);
    open = open.filter(({ last }) => mirror.time <= last + LONGEST_DELAY_MS);
    for (const log of open) {
      const callTime = fits(mirror, log) ? lastCallOf(mirror, log) : undefined;
      if (callTime === undefined) continue;
      const { opening } = host.copies[0].session.facts;
      const hasSameOpening = opening !== undefined && opening === log.copies[0].session.facts.opening;
      const match = { host, mirror, log, callTime, hasSameOpening };
      if (hasSameOpening || mayOpenOtherwise(match, isAgentsOwn(log))) matches.push(match);
    }
  }
  const distance = ({ mirror, callTime }: Match): number => Math.abs(mirror.time - callTime - TYPICAL_DELAY_MS);
  return matches.sort((a, b) => Number(b.hasSameOpening) - Number(a.hasSameOpening) || distance(a) - distance(b));
}

/** Each reply with its likeliest call that is still free. */
export function oneToOne(matches: Match[]): Match[] {
  const replies = new Set<Mirror>();
  const identities = new Set<string>();
  const calls = new Set<string>();
  return matches.filter(({ mirror, log, callTime }) => {
    const call = `${log.id} ${callTime}`;
    // A fork's copy gives way to the original. Two jobs that end in the same millisecond are no copies.
    const isCopy = identities.has(mirror.identity) && mirror.time < (mirror.part.session.facts.started ?? 0);
    if (isCopy || replies.has(mirror) || calls.has(call)) return false;
    replies.add(mirror);
    identities.add(mirror.identity);
    calls.add(call);
    return true;
  });
}

/** Whether the log began as soon after the session did as a program takes to start. */
export function beginsWith({ first }: Log, { copies }: Host): boolean {
  const delay = first - (copies[0].session.first ?? Infinity);
  return delay >= 0 && delay <= LONGEST_START_MS;
}

/** A session's later turns can run in a new log, which then opens with a later prompt. */
function mayOpenOtherwise({ host, mirror, log, callTime }: Match, isAgentsOwn: boolean): boolean {
  const [own, other] = [host.copies[0].session.facts, log.copies[0].session.facts];
  if (mirror.app !== ACP) return !(own.openedBy === 'cron' && other.openedBy === 'cron' && isFirstTurn(mirror));
  // An ACP reply has no counts to compare, and a person may be at work in the same program.
  if (mirror.time - callTime > USUAL_DELAY_MS) return false;
  const isContradicted = isFirstTurn(mirror) && own.opening !== undefined && other.opening !== undefined;
  return isAgentsOwn || (own.cwd === other.cwd && !isContradicted);
}
