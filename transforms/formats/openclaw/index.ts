// OpenClaw's transcripts, and Pi's, on which they are built: one entry a line, each giving one event.
import * as z from 'zod/mini';
import { build, project } from '../../fields/project.js';
import type { LazyFormat } from '../format.js';
import { decodeEntry, decodeSpend } from './decode.js';
import { kindOf } from './entry-fields.js';
import { ENTRY, TITLE_LINE, type Entry, type EntryType } from './fields.js';

const EVENT = { id: 'word', sessionId: 'word', role: 'word', blocks: 'json' } as const;

const INVALID_ENTRY = 'The entry has no message with a role, and was skipped.';

export const openClawFormat: LazyFormat<{ isInTrajectory: boolean; title?: string | undefined }, typeof ENTRY> = {
  name: 'openclaw',
  fields: ENTRY,
  isLazy: true,
  hasLoneLines: true,
  recognizes: (entry, isCurrent) =>
    !(isCurrent && mayBeEvent(entry)) && (kindOf(entry) !== 'unknown' || titleIn(entry) !== undefined),
  stateSchema: z.object({ isInTrajectory: z.boolean(), title: z.optional(z.string()) }),
  storesPlainText: true,
  create(emit, state, context) {
    let { isInTrajectory = false, title } = state ?? {};

    function decode(entry: Entry, kind: EntryType): void {
      const event = decodeEntry(entry, kind, context);
      const spend = decodeSpend(entry, event, context);
      emit(event);
      if (spend) emit(spend);
      if (kind !== 'session' || title === undefined) return;
      emit({ type: 'session_info', name: title, side: true });
      title = undefined;
    }

    return {
      write(entry) {
        const kind = kindOf(entry);
        if (kind === 'invalid') context.report('invalid-entry', INVALID_ENTRY);
        else if (kind === 'unknown') title = titleIn(entry);
        else if (kind !== 'trajectory') decode(entry, kind);
        else if (!isInTrajectory)
          context.report('trajectory-skipped', 'Skipped the lines of a trajectory (debug trace).');
        isInTrajectory = kind === 'trajectory';
      },
      state: () => ({ isInTrajectory, title }),
    };
  },
};

/** clawparse's own events have the same types, and may follow a transcript in one stream. */
function mayBeEvent({ type, message, self }: Entry): boolean {
  if (message !== undefined || (type !== 'session' && type !== 'message')) return false;
  const { id, sessionId, role, blocks } = project(EVENT, self);
  return type === 'session' ? sessionId !== undefined && sessionId === id : role !== undefined && blocks !== undefined;
}

function titleIn({ type, self }: Entry): string | undefined {
  const line = type === 'title' ? build(TITLE_LINE, self) : undefined;
  return line?.v === undefined ? undefined : line.title;
}
