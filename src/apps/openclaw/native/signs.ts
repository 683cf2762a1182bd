// Cheap tests of whether another program may have run a session's turns. Every read asks them of every session.
import { backendOf } from '../../../../transforms/formats/openclaw/native-runs.js';
import type { Part } from '../../../parts/copies.js';

export function mayHaveMirrors({ tables, session }: Part): boolean {
  return session.threads !== undefined || tables.models.some(backendOf);
}

export function mayRunElsewhere(part: Part): boolean {
  return mayHaveMirrors(part) || part.transcript.info?.runsIn !== undefined;
}
