// Kept out of the registry, which loads every app, because a status line has to start fast.
import type { App } from './app.js';
import { claudeCodeApp } from './claude-code/index.js';

/** The app whose JSON `clawparse statusline` is given. */
export const STATUS_LINE_APP: App = claudeCodeApp;
