import { defineConfig } from 'vitest/config';

const SLOW = ['test/fuzz/*.test.ts', 'test/cli/limits.test.ts', 'test/contract/manual.test.ts'];

export default defineConfig({
  test: {
    testTimeout: 120_000,
    maxWorkers: 3,
    setupFiles: ['test/support/empty-home.ts'],
    projects: [
      { extends: true, test: { name: 'quick', include: ['test/**/*.test.ts'], exclude: SLOW } },
      { extends: true, test: { name: 'slow', include: SLOW } },
    ],
  },
});
