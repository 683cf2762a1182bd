// Nothing names a fork's origin, but the messages that it copied keep their times.

export interface Beginning {
  id: string;
  created: number;
  /** The time of its first message, which in a fork is before `created`. */
  firstMessage: number | undefined;
}

/** By the id of each fork: the oldest session that begins as it does and holds the last of its copies. */
export function originsOf(
  sessions: Beginning[],
  holdsLastCopy: (id: string, fork: Beginning) => boolean = () => true,
): Map<string, string> {
  const origins = new Map<string, string>();
  const byFirstMessage = new Map<number, string[]>();
  for (const session of sessions.toSorted((a, b) => a.created - b.created)) {
    const { id, created, firstMessage } = session;
    if (firstMessage === undefined) continue;
    const older = byFirstMessage.get(firstMessage) ?? [];
    byFirstMessage.set(firstMessage, [...older, id]);
    if (firstMessage < created && older.length > 0)
      origins.set(id, older.find((other) => holdsLastCopy(other, session)) ?? older[0]!);
  }
  return origins;
}
