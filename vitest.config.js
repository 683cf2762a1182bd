import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { dir: 'test', testTimeout: 60_000, maxWorkers: 3, setupFiles: ['test/support/empty-home.ts'] },
});
