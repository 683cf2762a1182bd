import type { Checkpoint } from '../../../transforms/checkpoint.js';
import { coverageOf, type Coverage, type Query } from '../../reports/query.js';
import { reportUsage } from '../../reports/usage/usage.js';
import { resolveNames } from '../../store/select.js';
import { Store } from '../../store/store.js';
import type { OtlpCounts } from './delivery.js';
import { destinationOf, type DestinationOptions } from './destination.js';
import type { TraceOptions } from './sender.js';

export interface OtlpOptions extends DestinationOptions, TraceOptions {
  /** Leaves out a turn that is still running, for a later send with this one's checkpoint. */
  finishedOnly?: boolean | undefined;
}

export interface OtlpResult extends OtlpCounts, Coverage {
  /** Why spans were refused or undelivered. */
  failures: string[];
  /** It covers only what the collector accepted. */
  checkpoint: Checkpoint;
}

/** Sends each turn to an OpenTelemetry collector as a trace. A collector's failure is in the result, and is not thrown. */
export async function exportOtlp(query: Query & OtlpOptions = {}): Promise<OtlpResult> {
  const destination = destinationOf(query);
  const failures: string[] = [];
  const sender = new (await import('./sender.js')).TraceSender(destination, {
    ...query,
    holdsRunning: query.finishedOnly === true,
    onProgress() {},
    onFailure: (reason) => failures.push(reason),
  });
  const snapshot = await new Store(query).read();
  const filters = resolveNames(snapshot.sessions, query);
  await sender.send(snapshot, filters);
  const { gaps } = await reportUsage(snapshot, { ...filters, by: [] });
  const coverage = coverageOf({ ...snapshot, gaps, problems: [...snapshot.problems, ...sender.problems] });
  return { ...sender.counts, failures, checkpoint: sender.checkpoint(), ...coverage };
}
