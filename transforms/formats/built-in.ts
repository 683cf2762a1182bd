import { claudeCodeFormat } from './claude-code/index.js';
import { claudeSdkFormat } from './claude-sdk/index.js';
import { codexFormat } from './codex/index.js';
import type { AnyFormat } from './format.js';
import { openClawFormat } from './openclaw/index.js';

/** In the order in which they are asked. OpenClaw's is last, since its lines have the fewest marks of their own. */
export const BUILT_IN_FORMATS = [claudeSdkFormat, claudeCodeFormat, codexFormat, openClawFormat] as AnyFormat[];
