import { isDamage } from '../../../transforms/diagnostics.js';
import type { DiagnosticEvent, TranscriptEvent } from '../../../transforms/events.js';
import { plural } from '../../render/figures.js';
import { warn } from './streams.js';

/** Counts the damage in a run, for one short warning at its end. */
export class DamageCount {
  total = 0;
  #first: DiagnosticEvent | undefined;

  add(events: TranscriptEvent[]): void {
    for (const event of events) {
      if (event.type !== 'diagnostic' || !isDamage(event.code)) continue;
      this.total++;
      this.#first ??= event;
    }
  }

  warn(): void {
    if (!this.#first) return;
    const { file, line, message } = this.#first;
    const place = file === undefined ? `line ${line}` : `${file}:${line}`;
    warn(`${plural(this.total, 'damaged line')}, ${this.total > 1 ? 'the first ' : ''}at ${place}: ${message}`);
  }
}
