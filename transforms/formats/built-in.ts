import { claudeSdkFormat } from './claude-sdk/index.js';
import type { Format } from './format.js';
import { openClawFormat } from './openclaw/index.js';

/** In the order in which they are asked. OpenClaw's is last, since its lines have the fewest marks of their own. */
export const BUILT_IN_FORMATS: Format[] = [claudeSdkFormat, openClawFormat];
