// When two tool calls are one, and when they gave the same result.
import { hashOfText, hashOfValue, sizeOf } from '../../../transforms/fields/measure.js';
import { keyOf } from '../../../transforms/fields/span.js';
import { receiptOf } from '../../../transforms/formats/tool-actions.js';
import type { LazyMessage, LazyResult, LazyToolUse } from '../../../transforms/lazy-events.js';
import { hashText, mixHashes } from '../../../transforms/rules/hash.js';
import { ownTimeOf } from '../../../transforms/rules/repeats.js';

/** A provider's id of this length is random, and tells its call from any other without the arguments. */
const RANDOM_ID_LENGTH = 20;

/** The `identity` of the call in this block of a message. */
export function identityOf(
  call: LazyToolUse,
  message: LazyMessage,
  index: number,
  name = hashText(call.name),
  input = hashOfValue(call.input),
): number {
  const { id } = call;
  const time = ownTimeOf(message);
  const what = sizeOf(id) < RANDOM_ID_LENGTH ? mixHashes(name, input) : name;
  const hash = mixHashes(mixHashes(what + index, time ?? 0), keyOf(id)) + 1;
  return time === undefined ? -hash : hash;
}

/** `asked` is a hash of the call's tool and arguments. */
export function fingerprintOf(asked: number, { blocks, isError }: LazyResult): number {
  let hash = asked + Number(isError);
  for (const block of blocks) {
    if (block.type === 'text') hash = mixHashes(hash, hashOfText(block.text, receiptOf(block.text)));
    // A reader that only counts leaves out what a model thought.
    else if (block.type !== 'thinking') hash = mixHashes(hash, hashOfValue({ ...block, data: undefined }));
  }
  return hash + 1;
}
