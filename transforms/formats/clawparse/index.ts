// The events that clawparse prints, read back. Those of many sessions may be interleaved, and some may come twice.
import * as z from 'zod/mini';
import type { TranscriptEvent } from '../../events.js';
import { packNumbers, unpackNumbers } from '../../packed-numbers.js';
import { hashText } from '../../rules/hash.js';
import { isEntry } from '../../rules/session-facts.js';
import type { Format } from '../format.js';
import { isEvent, readEvent } from './records.js';

const stateSchema = z.array(z.object({ id: z.string(), headers: z.array(z.string()), at: z.int(), seen: z.string() }));

/** What was read under one session id, which several sessions can share. */
interface Known {
  headers: string[];
  /** Which of the headers came last. */
  at: number;
  seen: Set<number>;
}

export const clawparseFormat: Format<z.infer<typeof stateSchema>> = {
  name: 'clawparse',
  recognizes: isEvent,
  stateSchema,
  storesPlainText: true,
  isInterleaved: true,
  create(emit, state = [], { imageData, report }) {
    const sessions = new Map<string, Known>(
      state.map(({ id, headers, at, seen }) => [id, { headers, at, seen: new Set(unpackNumbers(seen)) }]),
    );

    /** Files overlap where a tail was run again from the start, or was killed before it had saved its position. */
    function isRepeat(event: TranscriptEvent): boolean {
      const { sessionId = '' } = event;
      // The pipe ends each session so, and gives a file that it reads twice as two sessions.
      if (event.type === 'summary') sessions.delete(sessionId);
      if (!canBeToldApart(event)) return false;
      let known = sessions.get(sessionId);
      if (!known) sessions.set(sessionId, (known = { headers: [], at: 0, seen: new Set() }));
      const { headers, seen } = known;
      if (event.type !== 'session') return seen.size === seen.add(hashText(known.at + JSON.stringify(event))).size;
      const header = [event.timestamp, event.app, event.agent].join();
      const isKnown = headers.includes(header);
      known.at = isKnown ? headers.indexOf(header) : headers.push(header) - 1;
      return isKnown;
    }

    return {
      write(record) {
        // The stages make these again from the entries.
        if (record.type === 'turn' || record.type === 'alert') return;
        const event = readEvent(record, imageData);
        if (!event) report('invalid-entry', 'The event lacks a field that its type needs, and was skipped.');
        else if (!isRepeat(event)) emit(event);
      },
      state: () =>
        [...sessions].map(([id, { seen, ...known }]) => ({ id, ...known, seen: packNumbers(Float64Array.from(seen)) })),
    };
  },
};

/** Whether an equal event is this one again, as opposed to the same thing happening twice. */
function canBeToldApart(event: TranscriptEvent): boolean {
  if (event.type === 'diagnostic') return event.file !== undefined;
  return (isEntry(event) || event.type === 'unknown') && (event.id ?? event.timestamp) !== undefined;
}
