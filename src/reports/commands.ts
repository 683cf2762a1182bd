// The commands that a report offers as the next step. They name the folders that it read, so they work when pasted.
import { sessionCommand } from '../../transforms/rules/show-command.js';
import { listOf, type Location } from '../apps/roots.js';
import { idShortener, type ShortId } from '../store/sessions/short-id.js';
import type { Snapshot } from '../store/store.js';

export interface CommandLocation extends Location {
  /** The modules that the command line loaded. */
  plugins?: string[] | undefined;
}

export type CommandFor = (verb: 'show' | 'explain', sessionId: string, flags?: string[]) => string;

export function locationFlags({ app, dirs, profile, plugins }: CommandLocation): string[] {
  return Object.entries({ plugin: plugins, app, dir: dirs, profile }).flatMap(([flag, values]) =>
    listOf<string>(values).flatMap((value) => [`--${flag}`, value]),
  );
}

/** Ids just long enough to tell the sessions apart. */
export function shortIdsOf({ sessions }: Pick<Snapshot, 'sessions'>): ShortId {
  let shorten: ShortId | undefined;
  return (id) => (shorten ??= idShortener(sessions.map(({ label }) => label.id)))(id);
}

export function commandsFor(snapshot: Pick<Snapshot, 'sessions'>, location: CommandLocation): CommandFor {
  const [shortId, where] = [shortIdsOf(snapshot), locationFlags(location)];
  return (verb, sessionId, flags = []) => sessionCommand(verb, shortId(sessionId), [...flags, ...where]);
}

/** Turn 0 stands for what only a copy of the transcript holds, which `show` cannot open. */
export function turnFlag(number: number): string[] {
  return number > 0 ? ['--turn', String(number)] : [];
}
