/** How a rule reads the long texts of replies and tool results, where tickets may stand in for them. */
export interface Texts {
  /** A text as UTF-8. The bytes last until the next call. */
  bytesOf(text: string): Buffer;
  /** The same for a text that `JSON.stringify` wrote. */
  bytesOfJson(json: string): Buffer;
  holdsTicket(text: string): boolean;
}

/** For events that have no tickets. */
export const PLAIN_TEXTS: Texts = {
  bytesOf: (text) => Buffer.from(text),
  bytesOfJson: (json) => Buffer.from(json),
  holdsTicket: () => false,
};
