// Lists a source together with the files or rows that a reset, a delete or cold storage turns it into.
import { readdirSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { Source } from '../../sources/source.js';
import type { Catalog } from '../catalog.js';
import { folderOfFile, type Folder } from './discovery.js';
import { readFileName } from './file-names.js';
import { addTranscripts } from './transcripts.js';

export async function listWithSuccessors(source: Source, catalog: Catalog): Promise<void> {
  const isFile = source.sessionId === undefined;
  const folder = folderOfFile(source.path, !isFile);
  catalog.watch(folder.path);
  if (isFile) folder.transcripts.push(...archivesOf(source.path));
  await addTranscripts([folder], catalog);
  // The file is gone because it was archived.
  if (catalog.hasMoved && catalog.transcripts.length > 0) catalog.problems.length = 0;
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
