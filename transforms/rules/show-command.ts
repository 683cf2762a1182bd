// Commands for the user to paste. Ids come from transcripts, so each word is quoted for a shell.

/** An entry is named by its id, or in the early transcripts that have none, by its time. */
export interface Place {
  id?: string | undefined;
  timestamp?: string | undefined;
}

/** Its first eight digits tell it from others. */
export const RANDOM_UUID = /^[\da-f]{8}-[\da-f]{4}-4[\da-f-]{21}$/;

const PLAIN_WORD = /^[\w@%+:,./-][\w@%+=:,./~-]*$/;

export function shellCommand(words: string[]): string {
  return words.map((word) => (PLAIN_WORD.test(word) ? word : shellQuote(word))).join(' ');
}

export function shellQuote(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** `clawparse VERB ID FLAGS`, also for an id that looks like a flag. */
export function sessionCommand(verb: string, sessionId: string, flags: string[]): string {
  const rest = sessionId.startsWith('-') ? [...flags, '--', sessionId] : [sessionId, ...flags];
  return shellCommand(['clawparse', verb, ...rest]);
}

/** The flag of `show` that opens at this place. */
export function atFlag({ id, timestamp }: Place): string[] {
  const place = id && RANDOM_UUID.test(id) ? id.slice(0, 8) : (id ?? timestamp);
  if (place === undefined) return [];
  return place.startsWith('-') ? [`--at=${place}`] : ['--at', place];
}
