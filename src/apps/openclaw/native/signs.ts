// Cheap checks of whether another program may have run a session's turns. They run for every session on every read.
import { backendOf } from '../../../../transforms/formats/openclaw/native-runs.js';
import type { Part } from '../../../parts/copies.js';

export function mayHaveMirrors({ tables, session }: Part): boolean {
  return session.threads !== undefined || tables.models.some(backendOf);
}

export function mayRunElsewhere(part: Part): boolean {
  return mayHaveMirrors(part) || part.transcript.info?.runsIn !== undefined;
}
