// The command that carries a session on in its own app.
import { isAbsolute } from 'node:path';
import { shellCommand } from '../../transforms/rules/show-command.js';
import { sessionInfoOf } from '../parts/copies.js';
import type { StoredSession } from '../store/sessions/stored-session.js';

/** Undefined where the app could not find the session, or where the command could not be pasted as it is shown. */
export function resumeCommandOf({ copies, label }: StoredSession): string | undefined {
  const { transcript, ref } = copies[0];
  const { app, role, archived, source } = transcript;
  const info = sessionInfoOf(copies);
  // A program would take such an id or key for a flag.
  const looksLikeFlag = ref.id.startsWith('-') || info?.key?.startsWith('-');
  if (role !== 'live' || archived || label.kind === 'subagent' || looksLikeFlag) return undefined;
  const { args, cwd } = app.resume?.({ id: ref.id, path: source.path, cwd: label.cwd, info }) ?? {};
  if (!args) return undefined;
  const steps = cwd !== undefined && isAbsolute(cwd) ? [['cd', cwd], args] : [args];
  const command = steps.map(shellCommand).join(' && ');
  return /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/u.test(command) ? undefined : command;
}
