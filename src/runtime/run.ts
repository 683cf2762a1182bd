import { registerRun } from './controls.js';
import type { RunParams } from './params.js';
import { createSubscriber } from './replies/subscribe.js';
import { buildResult, type RunResult } from './result.js';
import { notStartedMessage, openSession } from './session.js';
import { checkPrompt, chooseRuntime, resolveSettings } from './settings.js';
import { Stop } from './waiting.js';

/**
 * Runs one turn, on Pi or on the Claude SDK. A run that fails or is aborted resolves, and says so in `meta`. It rejects
 * for wrong parameters, a missing peer, or a session file that cannot be used.
 */
export async function runEmbeddedPiAgent<Params extends RunParams>(params: Params): Promise<RunResult> {
  const started = Date.now();
  const runtime = chooseRuntime(params);
  const settings = resolveSettings(params);
  checkPrompt(params.prompt, params.images);

  const subscriber = createSubscriber(params);
  const stop = new Stop(params);
  const unregister = registerRun(params.sessionId, stop);
  try {
    const session = await openSession(runtime, { ...params, abortSignal: stop.signal }, stop.signal);
    session?.subscribe(subscriber);
    try {
      await session?.prompt(params.prompt, { images: params.images });
    } finally {
      await session?.dispose();
    }
    const ending = session
      ? undefined
      : { aborted: true, error: stop.hasTimedOut ? notStartedMessage(params) : undefined };
    return buildResult(subscriber.telemetry, {
      ...settings,
      runtime,
      sessionId: session?.sessionId ?? params.sessionId,
      durationMs: Date.now() - started,
      hasTimedOut: stop.hasTimedOut,
      failureKind: session?.failureKind,
      ending,
    });
  } finally {
    stop.dispose();
    unregister();
  }
}
