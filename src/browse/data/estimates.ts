import { readTime } from '../../../transforms/rules/time.js';
import { isCall } from '../../../transforms/rules/usage.js';
import type { Estimator } from '../../prices/estimator.js';
import type { ViewEvent } from '../../render/view.js';

/** A copy with its estimate, if it is a reply that recorded no cost. Else the event itself. */
export function withEstimate(event: ViewEvent, estimator: Estimator | undefined): ViewEvent {
  if (event.type !== 'message' || !isCall(event.usage) || event.usage.cost !== undefined) return event;
  const time = readTime(event.messageTimestamp ?? event.timestamp);
  return { ...event, estimate: { estimatedCost: estimator?.(event.usage, event, time) } };
}
