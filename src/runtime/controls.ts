// OpenClaw's controls: a run in progress is reached by its session's id, whichever runtime it is on.
import { deferred, within } from './waiting.js';

const MIN_WAIT_MS = 100;

export interface RunHandle {
  abort(): void;
  steer?(text: string): boolean;
  readonly isStreaming?: boolean;
}

/** A session can have several: runs that wait for its file, and the prompt of the run that has it. */
const runs = new Map<string, Map<RunHandle, Promise<void>>>();

/** Returns the function that ends the registration. */
export function registerRun(sessionId: string, handle: RunHandle): () => void {
  const ended = deferred();
  const handles = runs.get(sessionId) ?? new Map<RunHandle, Promise<void>>();
  runs.set(sessionId, handles.set(handle, ended.promise));
  return () => {
    handles.delete(handle);
    if (handles.size === 0) runs.delete(sessionId);
    ended.resolve();
  };
}

/** Steers the run. Returns false if there is none, or it is not streaming, or it is compacting. */
export function queueEmbeddedPiMessage(sessionId: string, text: string): boolean {
  return handlesOf(sessionId).some((handle) => handle.steer?.(text));
}

/** Returns whether there was a run, without waiting for its end. */
export function abortEmbeddedPiRun(sessionId: string): boolean {
  const handles = handlesOf(sessionId);
  for (const handle of handles) handle.abort();
  return handles.length > 0;
}

export function isEmbeddedPiRunActive(sessionId: string): boolean {
  return runs.has(sessionId);
}

export function isEmbeddedPiRunStreaming(sessionId: string): boolean {
  return handlesOf(sessionId).some((handle) => handle.isStreaming);
}

/** Resolves to true once no run remains, or to false at the timeout. */
export async function waitForEmbeddedPiRunEnd(sessionId: string, timeoutMs = 15_000): Promise<boolean> {
  async function allEnded(): Promise<true> {
    for (let handles; (handles = runs.get(sessionId));) await Promise.all(handles.values());
    return true;
  }
  return (await within(allEnded(), Math.max(MIN_WAIT_MS, timeoutMs))) ?? false;
}

function handlesOf(sessionId: string): RunHandle[] {
  return [...(runs.get(sessionId)?.keys() ?? [])];
}
