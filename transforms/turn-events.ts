// The fields of the `turn` and `alert` events, which `groupTurns` and `detectAlerts` give.
import * as z from 'zod';
import { PROMPT_ORIGINS } from './rules/prompt.js';
import { ALERT_CODES, TURN_OUTCOMES } from './rules/turn-codes.js';

const text = z.string().optional();
const number = z.number().optional();

export function turnFields<Totals extends z.ZodType>(totals: Totals) {
  return {
    number: z.number().describe('Counts from 1 in its session'),
    promptId: text.describe("The id of the turn's first entry; `timestamp` is that entry's too"),
    prompt: text.describe('Its first words, without envelopes. Absent where a model worked with no prompt'),
    origin: z.enum(PROMPT_ORIGINS).optional().describe('Who or what began it'),
    sender: z.object({ id: text, name: text }).optional(),
    outcome: z.enum(TURN_OUTCOMES),
    error: text,
    durationMs: z.number(),
    model: text.describe('The last to answer'),
    toolCalls: z.number(),
    toolErrors: z.number(),
    tools: z.array(z.object({ name: z.string(), calls: z.number() })),
    repeated: z
      .object({ tool: z.string(), input: z.string(), times: z.number(), isError: z.boolean() })
      .optional()
      .describe('The call that most often gave one same result, if any did twice'),
    usage: totals,
    contextStart: number.describe('Prompt tokens of its first model call'),
    contextEnd: number.describe('Prompt tokens of its last model call'),
    contextPeak: number,
    compactions: z.number(),
    cacheMisses: z.number().describe("Calls that read less than half of the last call's prompt from the cache"),
    missedTokens: z.number().describe('The tokens that those calls paid for again'),
    keepsMissing: z.boolean().optional().describe('One of its cache misses was the latest of many large ones'),
  };
}

export function alertFields<Totals extends z.ZodType>(totals: Totals) {
  return {
    code: z.enum(ALERT_CODES),
    message: z.string().describe('What happened'),
    turn: number.describe('The number of the turn that it points to'),
    promptId: text,
    usage: totals.describe('What it has cost so far'),
    command: z.string().describe('A shell command that shows it'),
  };
}
