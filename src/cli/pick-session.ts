import { existsSync } from 'node:fs';
import { messageOf } from '../../transforms/json-fields.js';
import { renderSessionTable } from '../render/reports/sessions.js';
import { conversationIn, lookUp, type Selected } from '../store/sessions/lookup.js';
import type { StoredSession } from '../store/sessions/stored-session.js';
import { CliError, EXIT } from './command.js';
import { screenOf, type FormatValues } from './flags/format.js';
import { openRedaction, type RedactValues } from './flags/redaction.js';
import { shortIdsOf } from './output/reports.js';

const MAX_CANDIDATES = 20;

/** Says where a session that was not found may be. */
type WhereElse = () => Promise<string | undefined>;

/** The session, and for `ID@N` the conversation, that the user means. */
export async function pickPart(
  sessions: StoredSession[],
  name: string,
  values: FormatValues & RedactValues,
  whereElse?: WhereElse,
): Promise<Selected> {
  const stored = await pickSession(sessions, name, values, whereElse);
  try {
    return { stored, conversation: conversationIn(stored, name) };
  } catch (error) {
    throw new CliError(messageOf(error), EXIT.failed);
  }
}

/** The one session that the user means, or an error that lists the candidates. */
async function pickSession(
  sessions: StoredSession[],
  name: string,
  values: FormatValues & RedactValues,
  whereElse: WhereElse | undefined,
): Promise<StoredSession> {
  const matches = lookUp(sessions, name);
  if (matches.length === 1) return matches[0]!;
  if (matches.length === 0) {
    const advice = existsSync(name) ? 'A file or folder is given with --dir.' : '`clawparse sessions` lists them.';
    throw new CliError(
      [`No session matches "${name}". ${advice}`, await whereElse?.()].filter(Boolean).join('\n'),
      EXIT.failed,
    );
  }
  const { mask } = await openRedaction(values, { sessions });
  const candidates = matches.slice(0, MAX_CANDIDATES).map(({ session }) => mask(session));
  const screen = screenOf(values);
  const plain = { ...screen, width: screen.width - 2, hasColour: false };
  const table = renderSessionTable(plain, candidates, shortIdsOf({ sessions }));
  throw new CliError(`"${name}" matches ${matches.length} sessions. Give more of the id:\n${table.trimEnd()}`);
}
