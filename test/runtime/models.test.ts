// Which model is asked, and how hard it thinks.
import { query } from '@anthropic-ai/claude-agent-sdk';
import { describe, expect, test } from 'vitest';
import { DEFAULT_MODEL } from '../../src/runtime/settings.js';
import { aliasOf, familyOf } from '../../transforms/rules/model-ids.js';
import { OFFLINE_ENV, play, RUNTIMES } from './support/host.js';
import { KEY, refuse, say } from './support/messages-api.js';

test('the default model is one that the SDK offers', async () => {
  const prompt = { [Symbol.asyncIterator]: () => ({ next: () => new Promise(() => {}) }) };
  const running = query({ prompt, options: { settingSources: [], env: { ...OFFLINE_ENV, ANTHROPIC_API_KEY: KEY } } });
  const models = await running.supportedModels().finally(() => running.close());
  expect(models.map(({ resolvedModel }) => resolvedModel)).toContain(DEFAULT_MODEL);
});

test.each([
  ['claude-haiku-4-5-20251001', 'claude-haiku-4-5'],
  ['claude-sonnet-4-5-20250929[1m]', 'claude-sonnet-4-5[1m]'],
  ['claude-sonnet-4-20250514', 'claude-sonnet-4-0'],
  ['claude-opus-4-20250514', 'claude-opus-4-0'],
  ['claude-3-5-haiku-20241022', 'claude-3-5-haiku-latest'],
  ['claude-3-7-sonnet-20250219', 'claude-3-7-sonnet-latest'],
  ['claude-opus-4-1@20250805', 'claude-opus-4-1'],
  ['claude-3-5-sonnet-v2@20241022', 'claude-3-5-sonnet-latest'],
  ['anthropic.claude-sonnet-4-20250514-v1:0', 'claude-sonnet-4-0'],
  ['us.anthropic.claude-sonnet-4-5-20250929-v1:0', 'claude-sonnet-4-5'],
  ['arn:aws:bedrock:eu-west-1:1:inference-profile/eu.anthropic.claude-haiku-4-5-20251001-v1:0', 'claude-haiku-4-5'],
  ['deepseek-v3-20250324', 'deepseek-v3'],
])('%s has the alias %s', (model, alias) => {
  expect(aliasOf(model)).toBe(alias);
  expect(familyOf(model)).toBe(familyOf(alias));
});

test.each(['claude-3-haiku-20240307', 'claude-sonnet-4-6', 'us.anthropic.claude-opus-4-6-v1', 'sonnet'])(
  '%s has no alias',
  (model) => expect(aliasOf(model)).toBeUndefined(),
);

describe.each(RUNTIMES)('on %s', (runtime) => {
  test('an older model is asked for as it was named, and then by its alias', async () => {
    const script = ({ model }) =>
      model === 'claude-opus-4-0' ? say('Here.') : refuse(404, `model: ${model}`, 'not_found_error');
    const { requests, texts } = await play(runtime, script, { model: 'claude-opus-4-20250514' });
    expect(requests.map(({ model }) => model)).toEqual(['claude-opus-4-20250514', 'claude-opus-4-0']);
    expect(texts).toEqual(['Here.']);
  });

  test.each([
    ['adaptive', DEFAULT_MODEL, { thinking: { type: 'adaptive' } }],
    ['max', 'claude-opus-4-6', { thinking: { type: 'adaptive' }, output_config: { effort: 'max' } }],
    ['max', DEFAULT_MODEL, { thinking: { type: 'adaptive' }, output_config: { effort: 'max' } }],
    ['adaptive', 'claude-haiku-4-5', { thinking: { type: 'enabled' } }],
  ])('the level %s on %s asks for %j', async (thinkLevel, model, asked) => {
    expect((await play(runtime, [say('Hm.')], { thinkLevel, model })).requests).toMatchObject([asked]);
  });
});
