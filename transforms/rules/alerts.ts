// What is worth an alert, and how it is worded. The stage and the report both go by this file.
import type { TurnEvent } from '../events.js';
import type { AlertCode } from './turn-codes.js';

export const LOOP_TIMES = 5;
export const FAILING_TURNS = 2;

/** A first turn multiplies its small context as a matter of course, so the growth must be large too. */
const CONTEXT_FACTOR = 3;
export const CONTEXT_GROWTH = 75_000;

export interface Symptom {
  code: AlertCode;
  message: string;
}

type TurnFacts = Omit<TurnEvent, 'type'>;

/** What is wrong within one turn, so far. */
export function symptomsOf({ repeated, contextStart = 0, contextPeak = 0 }: TurnFacts): Symptom[] {
  const symptoms: Symptom[] = [];
  if (repeated && repeated.times >= LOOP_TIMES) {
    const { tool, input, times, isError } = repeated;
    const message = `The same call gave the same ${isError ? 'error' : 'result'} ${times} times in one turn: ${tool} ${input}`;
    symptoms.push({ code: 'loop', message: message.trimEnd() });
  }
  if (contextPeak >= contextStart * CONTEXT_FACTOR && contextPeak - contextStart >= CONTEXT_GROWTH) {
    const message = `One turn took the context from ${thousands(contextStart)} to ${thousands(contextPeak)} tokens.`;
    symptoms.push({ code: 'context', message });
  }
  return symptoms;
}

/** A prompt that no model has answered yet, or a chat command, does not show that the agent works again. */
export function showsHealth({ outcome, model, usage }: TurnFacts): boolean {
  return outcome !== 'error' && (model !== undefined || usage.calls > 0);
}

export function failingSymptom(turns: number, error: string | undefined): Symptom {
  return { code: 'failing', message: `The last ${turns} turns ended in an error${error ? `: ${error}` : '.'}` };
}

export function cacheSymptom(misses: number, missedTokens: number): Symptom {
  const message = `The prompt cache keeps missing: ${misses} calls paid again for ${thousands(missedTokens)} tokens.`;
  return { code: 'cache', message };
}

export function thousands(tokens: number): string {
  if (tokens < 1000) return String(tokens);
  return tokens < 1e6 ? `${Math.round(tokens / 1000)}k` : `${(tokens / 1e6).toFixed(1)}M`;
}
