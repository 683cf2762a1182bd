// A source, and whatever a reset, a delete or cold storage turns it into.
import { readdirSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { Source } from '../../sources/source.js';
import { Catalog } from '../catalog.js';
import { folderOfFile, type Folder } from './discovery.js';
import { readFileName } from './file-names.js';
import { openClawApp } from './index.js';
import { addTranscripts } from './transcripts.js';

export async function listWithSuccessors(source: Source): Promise<Catalog> {
  const catalog = new Catalog(openClawApp);
  const isFile = source.sessionId === undefined;
  const folder = folderOfFile(source.path, !isFile);
  catalog.watch(folder.path);
  if (isFile) folder.transcripts.push(...archivesOf(source.path));
  await addTranscripts([folder], catalog);
  // The file is gone because it was archived.
  if (catalog.hasMoved && catalog.transcripts.length > 0) catalog.problems.length = 0;
  return catalog;
}

function archivesOf(path: string): Folder['transcripts'] {
  try {
    return readdirSync(dirname(path)).flatMap((name) => {
      const archive = name.startsWith(`${basename(path)}.`) ? readFileName(name) : undefined;
      return archive && archive.role !== 'live' && archive.role !== 'copy' ? { name, ...archive } : [];
    });
  } catch {
    // The file itself is then reported as unreadable.
    return [];
  }
}
