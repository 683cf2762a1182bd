import { messageOf } from '../../../transforms/json-fields.js';
import { rootsOf } from '../../apps/roots.js';
import { TailRun, type TailOptions } from '../../live/tail/tail-run.js';
import { storeTarget, type Target } from '../../live/tail/targets.js';
import { sessionFilter } from '../../store/filters.js';
import { resolveToSessions, withinConversation } from '../../store/select.js';
import { splitName } from '../../store/sessions/lookup.js';
import { Store } from '../../store/store.js';
import { defineCommand, EXIT, type Flags, type Values } from '../command.js';
import { withDefaultApps } from '../flags/apps.js';
import { priceFlags } from '../flags/estimate.js';
import { eventFlags } from '../output/events.js';
import { openLiveOutput, type LiveOutput } from '../output/live.js';
import { warn } from '../output/streams.js';
import { pickPart } from '../pick-session.js';
import { StateFile } from '../state-file.js';
import { stopSignal } from '../stop-signal.js';
import { checkKinds, nothingFound, queryOf, storeFlags, warnOfProblems } from '../flags/store.js';

const flags = {
  'from-start': { help: 'First replay what is already there' },
  once: { help: 'Give what is new, then exit' },
  state: { value: 'FILE', help: 'Keep the position here, and carry on from it' },
  ...priceFlags,
  ...eventFlags,
  ...storeFlags,
} as const satisfies Flags;

export const command = defineCommand({
  usage: 'tail [ID] [FLAGS]',
  about:
    'Follows one session, a session key across its resets, or every session that\npasses the filters. Piped, it writes one JSON event a line.',
  flags,
  operands: 1,
  examples: [
    'clawparse tail',
    'clawparse tail agent:main:main',
    'clawparse tail --once --from-start --state ship.json >> events.jsonl',
  ],
  async run(values, [id]) {
    const signal = stopSignal();
    const state = values.state === undefined ? undefined : new StateFile(values.state);
    try {
      return await tail(values, id, state, signal);
    } finally {
      state?.close();
    }
  },
});

async function tail(
  values: Values<typeof flags>,
  id: string | undefined,
  state: StateFile | undefined,
  signal: AbortSignal,
): Promise<number> {
  const given = await withDefaultApps(queryOf(values));
  const store = new Store(given);
  const output = await openLiveOutput(values, store);
  const showsHistory = output.isText && !values['from-start'] && !state?.checkpoint;
  const needsStore = showsHistory || [id, values.session, values.kind].some((value) => value !== undefined);
  const all = needsStore ? (await store.read()).sessions : [];
  if (all.length > 0) checkKinds(all, given);
  const query = resolveToSessions(all, given);
  const passes = sessionFilter(query);
  const sessions = all.filter(({ session }) => passes(session));
  // A key can be followed before it has any session.
  const isKey =
    id !== undefined &&
    ((id.startsWith('agent:') && splitName(id).session === id) || all.some(({ session }) => session.key === id));
  const part = id === undefined || isKey ? undefined : await pickPart(sessions, id, values);
  const selection = { ...withinConversation(query, part), sessionKey: isKey ? id : undefined };
  const run = startRun(storeTarget(selection, part?.stored.copies[0]), state, {
    from: values['from-start'] ? 'start' : 'end',
    follow: !values.once,
    imageData: output.imageData,
    onProblem: (problem) => warnOfProblems([problem], false),
    signal,
  });

  const newest = part?.stored ?? sessions.find(({ session }) => !isKey || session.key === id);
  await deliver(run, output, state, async () => {
    if (showsHistory && newest) await output.showHistory(newest, part?.conversation);
    if (run.isFollowingAny) return;
    const { searched } = rootsOf(query);
    if (values.once && !state) throw nothingFound(searched, query);
    warn([`No ${id === undefined ? 'sessions' : `session of ${id}`} yet. Looking in:`, ...searched].join('\n'));
  });
  return EXIT.done;
}

function startRun(target: Target, state: StateFile | undefined, options: TailOptions): TailRun {
  try {
    return new TailRun(target, { ...options, checkpoint: state?.checkpoint });
  } catch (error) {
    throw state?.checkpoint ? state.unusable(messageOf(error)) : error;
  }
}

/** The state is saved only between writes, so that it never covers an event that was not written. */
async function deliver(
  run: TailRun,
  output: LiveOutput,
  state: StateFile | undefined,
  onStarted: () => Promise<void>,
): Promise<void> {
  const save = (): void => state?.save(() => run.checkpoint());
  await run.start();
  save();
  await onStarted();
  const batches = run.batches();
  try {
    for (let isUnsaved = false; ;) {
      const next = batches.next();
      if (state && isUnsaved && !(await isSettledWithin(next, state.waitMs))) {
        save();
        isUnsaved = false;
      }
      const { done, value } = await next;
      if (done) break;
      const events = [...value];
      await output.write(events, run);
      isUnsaved ||= events.length > 0;
    }
  } finally {
    await batches.return(undefined);
  }
  await output.finish();
  save();
}

async function isSettledWithin(promise: Promise<unknown>, ms: number): Promise<boolean> {
  if (ms === 0) return false;
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<boolean>((resolve) => (timer = setTimeout(resolve, ms, false)));
  const settled = promise.then(
    () => true,
    () => true,
  );
  return Promise.race([settled, late]).finally(() => clearTimeout(timer));
}
