import type { Conventions } from '../conventions.js';
import { readEntry, readSnapshot } from './entry-fields.js';
import { linkIn } from './native-runs.js';
import { mayBeHeartbeat, readPrompt } from './prompt.js';
import { meansSilence } from './silence.js';
import { runFailureIn, splitCronPrompt } from './turn-entries.js';
import { readNestedCall, unwrapCall, unwrapResult } from './wrapped-tool.js';

export const openClawConventions: Conventions = {
  readPrompt,
  mayBeHeartbeat,
  meansSilence,
  splitCronPrompt,
  modelIn: readSnapshot,
  runFailureIn,
  unwrapCall,
  unwrapResult,
  readNestedCall,
  ownTimeIn: (record) => readEntry(record).message?.timestamp,
  linkIn,
};
