// The blocks of a message or a result.
import { build } from '../../fields/project.js';
import type { LazyBlock } from '../../lazy-events.js';
import { withoutBinaryData } from '../../rules/binary-data.js';
import type { Reading } from '../format.js';
import { blocksOf, type StoredBlock } from '../blocks.js';

const TYPED = { type: 'word' } as const;

export function decodeContent(content: StoredBlock[] | undefined, { imageData }: Reading): LazyBlock[] {
  const blocks = blocksOf(content, imageData);
  if (!imageData && blocks.some(isUnknown))
    for (const block of blocks.filter(isUnknown)) block.block = withoutBinaryData(block.block);
  return blocks;
}

export function isUnknown(block: LazyBlock): block is LazyBlock & { type: 'unknown' } {
  return block.type === 'unknown';
}

/** What an event passes on as it was stored. */
export function passOn(stored: unknown, { imageData, isCounting }: Reading): unknown {
  return imageData || isCounting ? stored : withoutBinaryData(stored);
}

/** The stored `type` of a block that has no form of its own. */
export function storedTypeOf({ block }: { block: unknown }): string | undefined {
  return build(TYPED, block).type;
}
