/** The origin that a fork's `session.info` names. The origin's own reads "Forked this session into". */
export function originIn(message: string): string | undefined {
  const match = /^Forked from (?:".*?" \((\S+)\)|(\S+))(?: before event \S+)? as /s.exec(message);
  return match?.[1] ?? match?.[2];
}
