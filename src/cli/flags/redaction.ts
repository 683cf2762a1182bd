import { plural } from '../../render/figures.js';
import type { Flags, Values } from '../command.js';
import { warn } from '../output/streams.js';

export const redactFlags = {
  redact: { help: 'Mask API keys, tokens, private keys and passwords' },
} as const satisfies Flags;

export type RedactValues = Values<typeof redactFlags>;

export interface Redaction {
  mask: <Value>(value: Value) => Value;
  /** Says how many secrets were masked, adding any that were masked elsewhere. */
  report(more?: number): void;
}

/** Without `--redact`, it changes nothing and says nothing. */
export async function openRedaction({ redact }: RedactValues): Promise<Redaction> {
  if (!redact) return { mask: (value) => value, report() {} };
  const redactor = new (await import('../../../transforms/redact/redactor.js')).Redactor();
  return {
    mask: (value) => redactor.redact(value),
    report: (more = 0) => warn(`Masked ${plural(redactor.masked + more, 'secret')}.`),
  };
}
