// A second plugin, as a user might have: it logs each hook, guards by a few of them, and adds a tool.
import { appendFileSync } from 'node:fs';

const blank = (message, secret) => JSON.parse(JSON.stringify(message).replaceAll(secret, '[gone]'));

const HOOKS = {
  before_model_resolve() {},
  before_agent_reply() {},
  agent_turn_prepare() {},
  before_prompt_build: () => ({ prependContext: 'The shed is locked.', appendSystemContext: 'Mind the slugs.' }),
  before_agent_run({ prompt }) {
    if (prompt.includes('break the gate')) throw new Error('The gate broke');
    return prompt.includes('nightshade')
      ? { outcome: 'block', reason: 'poison', message: 'No poisons' }
      : { outcome: 'pass' };
  },
  llm_input() {},
  model_call_started() {},
  model_call_ended() {},
  before_tool_call: ({ params }) => (params.path === 'diary.txt' ? { block: true, blockReason: 'Private' } : undefined),
  after_tool_call() {},
  tool_result_persist: ({ message }) => ({ message: blank(message, 'marrow-7731') }),
  before_message_write: ({ message }) => ({ message: blank(message, 'radish-4410') }),
  before_compaction() {},
  after_compaction() {},
  before_agent_finalize: ({ lastAssistantMessage }) =>
    lastAssistantMessage === 'A rude draft.' ? { action: 'revise', reason: 'Be polite.' } : undefined,
  llm_output() {},
  agent_end() {},
};

export default {
  id: 'watcher',
  register(api) {
    for (const [hook, answer] of Object.entries(HOOKS)) {
      // With this hook, OpenClaw streams no reply.
      if (hook === 'before_agent_finalize' && process.env.WATCHER_STREAMS) continue;
      api.on(hook, (event, context) => {
        const { toolName, params, success, outcome, usage, assistantTexts } = event;
        const facts = { toolName, params, success, outcome, usage, assistantTexts };
        appendFileSync(
          process.env.WATCHER_LOG,
          `${JSON.stringify({ hook, agentId: context.agentId ?? context.sessionKey?.split(':')[1], ...facts })}\n`,
        );
        return answer(event);
      });
    }
    api.registerTool({
      name: 'fetch_note',
      label: 'Note',
      description: 'Fetches a note',
      parameters: { type: 'object', properties: {} },
      execute: () => ({ content: [{ type: 'text', text: 'The padlock is marrow-7731.' }], details: {} }),
    });
  },
};
