// No transcript holds turns or alerts, so the pipe works them out only when `--only` asks for them.
import type { StageLike } from '../../../transforms/define-stage.js';
import type { EventType } from '../../../transforms/events.js';

export function isDerived(type: EventType): boolean {
  return type === 'turn' || type === 'alert';
}

export async function stagesFor(types: EventType[]): Promise<StageLike[]> {
  const stages: StageLike[] = [];
  if (types.includes('turn')) stages.push((await import('../../../transforms/stages/group-turns.js')).groupTurns);
  if (types.includes('alert')) stages.push((await import('../../../transforms/stages/detect-alerts.js')).detectAlerts);
  return stages;
}
