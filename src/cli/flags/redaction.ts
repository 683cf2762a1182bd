import type { HomeFinder } from '../../../transforms/redact/homes.js';
import { plural } from '../../render/figures.js';
import type { Snapshot } from '../../store/store.js';
import type { Flags, Values } from '../command.js';
import { warn } from '../output/streams.js';

export const redactFlags = {
  redact: { help: 'Mask API keys, tokens, private keys and passwords' },
  'redact-home': { help: 'As --redact, and mask home folders and user names too' },
} as const satisfies Flags;

export type RedactValues = Values<typeof redactFlags>;

export interface Redaction {
  isOn: boolean;
  homes?: HomeFinder | undefined;
  mask: <Value>(value: Value) => Value;
  /** Says how many secrets were masked, adding any that were masked elsewhere. */
  report(more?: number): void;
}

/** Without either flag, it changes nothing and says nothing. */
export async function openRedaction(values: RedactValues, store?: Pick<Snapshot, 'sessions'>): Promise<Redaction> {
  if (!values.redact && !values['redact-home']) return { isOn: false, mask: (value) => value, report() {} };
  const homes = await homesOf(values);
  if (store) learnNames(homes, store);
  const redactor = new (await import('../../../transforms/redact/redactor.js')).Redactor(homes);
  return {
    isOn: true,
    homes,
    mask: (value) => redactor.redact(value),
    report: (more = 0) =>
      warn(`Masked ${plural(redactor.masked + more, 'secret')}${homes ? ', and home folders and user names' : ''}.`),
  };
}

/** A store's projects show whose names to mask in a report that has no paths. */
export function learnNames(homes: HomeFinder | undefined, { sessions }: Pick<Snapshot, 'sessions'>): void {
  if (homes) for (const { label } of sessions) homes.learnFolder(label.cwd);
}

/** It knows this machine's from the start. */
export async function homesOf(values: RedactValues): Promise<HomeFinder | undefined> {
  if (!values['redact-home']) return undefined;
  const [{ HomeFinder }, { homedir }] = await Promise.all([
    import('../../../transforms/redact/homes.js'),
    import('node:os'),
  ]);
  return new HomeFinder({ folders: [homedir()], users: [process.env.USER ?? process.env.USERNAME ?? ''] });
}
