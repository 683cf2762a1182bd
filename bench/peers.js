// The tools that clawparse is measured against. They are installed apart from the project, and run with an
// environment of their own: an empty home and no price fetching.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const PACKAGES = ['@ccusage/ccusage-linux-x64@20.0.24', '@tokscale/cli-linux-x64-gnu@4.17'];

export function installPeers(folder = path.join(os.tmpdir(), 'clawparse-peers')) {
  const binaries = ['@ccusage/ccusage-linux-x64/bin/ccusage', '@tokscale/cli-linux-x64-gnu/bin/tokscale'];
  const [ccusage, tokscale] = binaries.map((binary) => path.join(folder, 'node_modules', binary));
  if (!fs.existsSync(tokscale)) {
    fs.mkdirSync(folder, { recursive: true });
    execFileSync('npm', ['install', '--prefix', folder, '--ignore-scripts', '--no-save', ...PACKAGES], {
      stdio: 'inherit',
    });
  }
  for (const binary of [ccusage, tokscale]) fs.chmodSync(binary, 0o755);
  /** For an app, by the name that they know it by. */
  return (client) => ({
    ccusage: {
      command: [ccusage, client, 'daily', '-O', '-j'],
      answer: (out) => JSON.parse(out).totals?.inputTokens ?? 0,
    },
    tokscale: {
      command: [tokscale, 'models', '--json', '-c', client],
      answer: (out) => JSON.parse(out).totalInput,
    },
  });
}
