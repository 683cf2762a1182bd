// What OpenClaw's session index says of a session. `sessions.json` and the database hold the same objects.
import { boundSessionsOf } from '../../../transforms/formats/openclaw/native-runs.js';
import { asObject, asText, defined, type JsonObject } from '../../../transforms/json-fields.js';
import { asAmount } from '../../../transforms/rules/usage.js';
import type { Role, SessionInfo } from '../app.js';
import { readKey } from './session-key.js';

export interface IndexEntry {
  key: string;
  /** The session that the key points at now. */
  sessionId?: string | undefined;
  /** The base name of its file: the stored path is stale once a folder is copied. */
  fileName?: string | undefined;
  /** Earlier sessions under the same key. */
  formerIds?: string[] | undefined;
  label?: string | undefined;
  /** A group's subject, or a name that OpenClaw made up. */
  displayName?: string | undefined;
  channel?: string | undefined;
  parentKey?: string | undefined;
  parentId?: string | undefined;
  /** Another session spawned it, as opposed to being forked or threaded from it. */
  isSpawned?: boolean | undefined;
  /** It shows the figures of a run, so there has been a transcript. */
  hasTokens?: boolean | undefined;
  isArchived?: boolean | undefined;
  runsIn?: SessionInfo['runsIn'];
  /** Stands in for a file's time, in a database or where the file is gone. */
  updatedAt?: number | undefined;
}

const TOKEN_FIELDS = ['inputTokens', 'outputTokens', 'totalTokens'];

export function readIndexEntry(key: string, stored: JsonObject): IndexEntry {
  const delivery = asObject(stored.delivery);
  const family: unknown[] = Array.isArray(stored.usageFamilySessionIds) ? stored.usageFamilySessionIds : [];
  return defined({
    key,
    sessionId: asText(stored.sessionId),
    fileName: asText(stored.sessionFile)?.split(/[\\/]/).at(-1),
    formerIds: [...family, stored.previousSessionId].flatMap((id) => asText(id) ?? []),
    label: asText(stored.label),
    displayName: asText(stored.subject) ?? asText(stored.displayName),
    channel:
      asText(asObject(delivery?.route)?.channel) ??
      asText(stored.channel) ??
      asText(stored.lastChannel) ??
      asText(asObject(stored.origin ?? delivery?.origin)?.provider),
    parentKey: asText(stored.spawnedBy) ?? asText(stored.parentSessionKey),
    parentId: asText(asObject(stored.forkSource)?.sessionId),
    isSpawned: asText(stored.spawnedBy) !== undefined || undefined,
    hasTokens: TOKEN_FIELDS.some((field) => asAmount(stored[field])) || undefined,
    isArchived: typeof stored.archivedAt === 'number' || undefined,
    runsIn: boundSessionsOf(stored),
    updatedAt: asAmount(stored.updatedAt),
  });
}

const CRON_LABEL = /^(?:Cron|Automation): /;

/** What the entry says of the transcript that has this id and role. */
export function infoOf(entry: IndexEntry | undefined, id: string, role: Role): SessionInfo | undefined {
  if (!entry) return undefined;
  const { key, label, parentId, parentKey, isArchived } = entry;
  const { agent, kind, channel, cronId, rest } = readKey(key);
  const isCurrent = role === 'live' && (entry.sessionId === id || entry.fileName !== undefined);
  return {
    key,
    isCurrent,
    isKeyMadeUp: rest === undefined,
    alias: isCurrent ? entry.sessionId : undefined,
    // A label belongs to the key, so it does not name the sessions that the key has left behind.
    title: isCurrent && !CRON_LABEL.test(label ?? '') ? label : undefined,
    fallbackTitle: entry.displayName ?? rest,
    agent,
    kind: entry.isSpawned && kind !== 'cron' ? 'subagent' : kind,
    channel: channel ?? entry.channel,
    cronName: label?.replace(CRON_LABEL, ''),
    cronId,
    parentId,
    parentKey,
    isArchived,
    runsIn: isCurrent ? entry.runsIn : undefined,
  };
}
