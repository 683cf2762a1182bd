// The words with which a model tells OpenClaw that it has nothing to say.
import { needleOf } from '../../fields/scanner.js';
import { mayHold, stringOf, type Text } from '../../fields/span.js';

const HEARTBEAT_NEEDLE = needleOf('heartbeat');
const REPLY_NEEDLE = needleOf('no_reply');

const TAGS = /<think>[^]{0,20000}?<\/think>|<\/?\w{1,12}>|\[\[[^\]\n]{0,200}\]\]/g;
const AT_AN_END = /^\W{0,20}(?:HEARTBEAT_OK|NO_REPLY)\b|\b(?:HEARTBEAT_OK|NO_REPLY)\W{0,20}$/;
/** A short remark beside the word is dropped with it. A longer one is delivered. */
const MAX_LENGTH = 300 + 'HEARTBEAT_OK'.length;

export function meansSilence(text: Text): true | undefined {
  if (!mayHold(text, HEARTBEAT_NEEDLE) && !mayHold(text, REPLY_NEEDLE)) return undefined;
  const words = stringOf(text).replace(TAGS, '').trim();
  return (words.length <= MAX_LENGTH && AT_AN_END.test(words)) || undefined;
}
