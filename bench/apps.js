// For each app: its name among the peers, where its folder lies in a home, and how to write a store of a given size.
import { generateCopilotStore } from './generate-copilot.js';
import { generateGeminiStore } from './generate-gemini.js';
import { generateNativeStore } from './generate-native.js';
import { generateOpenCodeStore } from './generate-opencode.js';

const native = (app) => (folder, bytes) => generateNativeStore(app, folder, bytes);

/** `generate` returns the `input` tokens that a reader should find. */
export const APPS = {
  'claude-code': { client: 'claude', folderName: '.claude', generate: native('claude-code') },
  codex: { client: 'codex', folderName: '.codex', generate: native('codex') },
  opencode: { client: 'opencode', folderName: '.local/share/opencode', generate: generateOpenCodeStore },
  gemini: { client: 'gemini', folderName: '.gemini', generate: generateGeminiStore },
  copilot: { client: 'copilot', folderName: '.copilot', generate: generateCopilotStore },
};
