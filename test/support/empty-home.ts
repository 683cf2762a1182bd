// The library looks for each app's logs, and keeps its index, under the home folder. No test may see the real one.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll } from 'vitest';

const home = fs.mkdtempSync(path.join(os.tmpdir(), 'clawparse-home-'));
for (const name of Object.keys(process.env)) {
  if (
    /^(?:CLAWPARSE_DATA_DIR|OPENCLAW_|OPENCODE_DB|COPILOT_HOME|GEMINI_CLI_HOME|CLAUDE_CONFIG_DIR|CODEX_HOME|PI_CODING_AGENT_|XDG_)/.test(
      name,
    )
  )
    delete process.env[name];
}
Object.assign(process.env, { HOME: home, USERPROFILE: home });
afterAll(() => fs.rmSync(home, { recursive: true, force: true }));
