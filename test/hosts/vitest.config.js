import path from 'node:path';
import { defineConfig } from 'vitest/config';

const MINUTE = 60_000;

const pi = (name, file = 'index.js') =>
  path.join(process.env.CLAWPARSE_HOSTS, 'pi/node_modules/@earendil-works', name, 'dist', file);

export default defineConfig({
  root: path.resolve(import.meta.dirname, '../..'),
  test: {
    maxWorkers: 2,
    projects: [
      {
        test: {
          name: 'gateway',
          include: ['test/hosts/gateway.suite.ts'],
          testTimeout: 10 * MINUTE,
          hookTimeout: 15 * MINUTE,
          expect: { poll: { timeout: 3 * MINUTE, interval: 100 } },
        },
      },
      {
        resolve: {
          alias: {
            '@earendil-works/pi-ai/compat': pi('pi-ai', 'compat.js'),
            '@earendil-works/pi-agent-core': pi('pi-agent-core'),
            '@earendil-works/pi-coding-agent': pi('pi-coding-agent'),
          },
        },
        test: {
          name: 'pi',
          include: ['test/hosts/pi.suite.ts', 'test/runtime/{parity,recovery,models}.test.ts'],
          testTimeout: 3 * MINUTE,
        },
      },
    ],
  },
});
