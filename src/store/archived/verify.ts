// Reads every part of an archive. Reports read only the copies that they need, and each only once.
import { partPath } from '../../sources/archived/layout.js';
import { readPart } from '../../sources/archived/part.js';
import { yieldToEventLoop } from '../../sources/read-source.js';
import { foldersIn, lastPartsIn, listCopies } from './copies.js';

export interface DamagedPart {
  file: string;
  damage: string;
}

/** In these machines' folders, whatever the app. A copy that a later one has replaced is not needed, and not read. */
export async function findDamagedParts(machines: string[]): Promise<DamagedPart[]> {
  const found: DamagedPart[] = [];
  for (const folder of machines.flatMap(foldersIn)) {
    const { replaced } = await listCopies(folder, async (_key, _stamp, compute) => compute());
    for (const [copy, parts] of lastPartsIn(folder)) {
      for (let number = 1; number <= parts && !replaced.has(copy); number++) {
        const file = partPath(copy, number);
        const { damage } = readPart(file, true);
        if (damage) found.push({ file, damage });
        await yieldToEventLoop();
      }
    }
  }
  return found;
}
