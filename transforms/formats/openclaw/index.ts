// OpenClaw's transcripts, and Pi's, on which they are built: one entry a line, each giving one event.
import * as z from 'zod/mini';
import type { JsonObject } from '../../json-fields.js';
import type { Format } from '../format.js';
import { decodeEntry, decodeSpend } from './decode.js';
import { kindOf } from './entry-fields.js';
import { openClawOutline } from './outline.js';
import { titleLine, type EntryType } from './schemas.js';

const INVALID_ENTRY = 'The entry has no message with a role, and was skipped.';

export const openClawFormat: Format<{ isInTrajectory: boolean; title?: string | undefined }> = {
  name: 'openclaw',
  recognizes: (record) => kindOf(record) !== 'unknown' || titleIn(record) !== undefined,
  stateSchema: z.object({ isInTrajectory: z.boolean(), title: z.optional(z.string()) }),
  storesPlainText: true,
  outline: openClawOutline,
  create(emit, state, { imageData, report }) {
    let { isInTrajectory = false, title } = state ?? {};

    function decode(entry: JsonObject, kind: EntryType): void {
      const event = decodeEntry(entry, kind, imageData);
      const spend = decodeSpend(entry, event);
      emit(event);
      if (spend) emit(spend);
      if (kind !== 'session' || title === undefined) return;
      emit({ type: 'session_info', name: title, side: true });
      title = undefined;
    }

    return {
      write(record) {
        const kind = kindOf(record);
        if (kind === 'invalid') report('invalid-entry', INVALID_ENTRY);
        else if (kind === 'unknown') title = titleIn(record);
        else if (kind !== 'trajectory') decode(record, kind);
        else if (!isInTrajectory) report('trajectory-skipped', 'Skipped the lines of a trajectory (debug trace).');
        isInTrajectory = kind === 'trajectory';
      },
      state: () => ({ isInTrajectory, title }),
    };
  },
};

function titleIn(record: JsonObject): string | undefined {
  return record.type === 'title' ? titleLine.safeParse(record).data?.title : undefined;
}
