// OpenClaw's transcripts, and Pi's, on which they are built: one entry a line, each giving one event.
import * as z from 'zod/mini';
import type { Format } from '../format.js';
import { decodeEntry } from './decode.js';
import { kindOf } from './entry-fields.js';
import { openClawOutline } from './outline.js';

const INVALID_ENTRY = 'The entry has no message with a role, and was skipped.';

export const openClawFormat: Format<{ isInTrajectory: boolean }> = {
  name: 'openclaw',
  recognizes: (record) => kindOf(record) !== 'unknown',
  stateSchema: z.object({ isInTrajectory: z.boolean() }),
  storesPlainText: true,
  outline: openClawOutline,
  create(emit, state, { imageData, report }) {
    let isInTrajectory = state?.isInTrajectory ?? false;
    return {
      write(record) {
        const kind = kindOf(record);
        if (kind === 'invalid') report('invalid-entry', INVALID_ENTRY);
        else if (kind !== 'trajectory') emit(decodeEntry(record, kind, imageData));
        else if (!isInTrajectory) report('trajectory-skipped', 'Skipped the lines of a trajectory (debug trace).');
        isInTrajectory = kind === 'trajectory';
      },
      state: () => ({ isInTrajectory }),
    };
  },
};
