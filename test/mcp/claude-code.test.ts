// The real Claude Code, against the scripted API.
import fs from 'node:fs';
import path from 'node:path';
import { query } from '@anthropic-ai/claude-agent-sdk';
import { expect, test } from 'vitest';
import { OFFLINE_ENV, startApi } from '../runtime/support/host.js';
import { KEY, say, use } from '../runtime/support/messages-api.js';
import { CLI } from '../support/cli.js';
import { conversation, jsonl } from '../support/entries.js';
import { ROOT, tempFolder } from '../support/files.js';

test('Claude Code loads the skill, and asks what it and OpenClaw spent', async () => {
  const HOME = tempFolder({ '.openclaw/agents/main/sessions/s1.jsonl': jsonl(conversation('s1')) });
  fs.cpSync(path.join(ROOT, 'skills'), path.join(HOME, '.claude/skills'), { recursive: true });
  const api = await startApi([
    say(use('Skill', { skill: 'clawparse' })),
    say(use('mcp__clawparse__usage', { by: 'app', estimate: true })),
    say('Not much.'),
  ]);
  const options = {
    cwd: HOME,
    model: 'claude-sonnet-4-6',
    title: 'Spend',
    env: { ...OFFLINE_ENV, HOME, PATH: process.env.PATH, ANTHROPIC_BASE_URL: api.url, ANTHROPIC_API_KEY: KEY },
    settingSources: ['user'],
    tools: ['Skill'],
    allowedTools: ['Skill', 'mcp__clawparse'],
    mcpServers: { clawparse: { command: process.execPath, args: [CLI, 'mcp'], alwaysLoad: true } },
  };
  let last;
  for await (last of query({ prompt: 'What did you spend?', options }));
  expect(last.result).toBe('Not much.');

  const [first, second, third] = api.requests;
  expect(first.tools.filter(({ name }) => name.startsWith('mcp__clawparse__'))).toHaveLength(7);
  expect(JSON.stringify(first)).toContain('why the bill changed, how much of a plan is left');
  expect(JSON.stringify(second.messages)).toContain('Which prompts cost most?');
  const { content } = third.messages
    .flatMap((message) => message.content)
    .findLast(({ type }) => type === 'tool_result');
  // Claude Code adds notes of its own after the result.
  const { rows } = JSON.parse(content.split('\n')[0]);
  expect(rows.map(({ app }) => app).sort()).toEqual(['claude-code', 'openclaw']);
  expect(rows.find(({ app }) => app === 'claude-code').estimatedCost).toBeGreaterThan(0);
});
