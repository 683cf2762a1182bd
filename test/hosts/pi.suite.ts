// Without this, the runtime's tests beside it could pass on the old packages.
import { expect, test } from 'vitest';
import { ai } from '../../src/runtime/pi/packages.js';
import { play } from '../runtime/support/host.js';
import { say } from '../runtime/support/messages-api.js';

test("today's packages are preferred to the old ones", () => {
  expect(ai.PI_AI_VERSION).toMatch(/^1\.10\./);
});

test('the system prompt is sent once, in every turn, and is not stored', async () => {
  const first = await play('pi', [say('One.')], { systemPrompt: 'You tend a garden.' });
  const { sessionId, sessionFile, workspaceDir } = first.params;
  const second = await play('pi', [say('Two.')], {
    sessionId,
    sessionFile,
    workspaceDir,
    systemPrompt: 'You keep bees.',
  });
  expect(JSON.stringify(first.requests).match(/tend a garden|keep bees/g)).toEqual(['tend a garden']);
  expect(JSON.stringify(second.requests).match(/tend a garden|keep bees/g)).toEqual(['keep bees']);
  expect(JSON.stringify(second.entries)).not.toMatch(/garden|bees/);
});
