// An archived copy as a source. It has no cursors: a copy grows only while its origin is there to be read in its place.
import { basename } from 'node:path';
import type { SourceStep } from '../source.js';
import { parsePartPath, partPath, type ArchivedSource } from './layout.js';
import { readPart } from './part.js';

export function* readArchived({ path, parts }: ArchivedSource): Generator<SourceStep<never>> {
  const { copy } = parsePartPath(path)!;
  for (let number = 1; number <= parts; number++) {
    const file = partPath(copy, number);
    const { bytes, damage } = readPart(file, number === parts);
    yield { input: bytes, isFromStart: number === 1 };
    if (damage) yield { input: { damage: `${basename(file)}: ${damage}.` } };
  }
}
