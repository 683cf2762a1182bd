// Counts how often the same tool call has given the same result.
import { crc32 } from 'node:zlib';
import type { MessageEvent, ToolResultEvent, ToolUseBlock, TranscriptEvent, TurnEvent } from '../events.js';
import { describeCall, receiptOf } from '../formats/tool-actions.js';
import { asObject } from '../json-fields.js';
import { MAX_OPEN_CALLS } from '../limits.js';
import { clip } from './clip.js';

import { ToolPairing } from './tool-pairing.js';

const INPUT_LENGTH = 200;

interface OpenCall {
  id: string;
  tool: string;
  input: string;
  checksum: number;
}

export interface RepeatedCallsState {
  open: OpenCall[];
  counts: [fingerprint: number, times: number][];
}

export class RepeatedCalls {
  readonly #pairing = new ToolPairing<OpenCall>();
  readonly #counts: Map<number, number>;

  constructor(state?: RepeatedCallsState) {
    for (const call of state?.open ?? []) this.#pairing.open(call.id, call);
    this.#counts = new Map(state?.counts);
  }

  /** Returns the call that a result answers, if it has given that result before. */
  follow(event: TranscriptEvent): TurnEvent['repeated'] {
    const call = this.#pairing.follow(event, openCallOf);
    if (!call || event.type !== 'tool_result') return undefined;
    const fingerprint = fingerprintOf(call, event);
    const times = (this.#counts.get(fingerprint) ?? 0) + 1;
    if (times === 1 && this.#counts.size >= MAX_OPEN_CALLS) this.#counts.clear();
    this.#counts.set(fingerprint, times);
    if (times === 1) return undefined;
    return { tool: call.tool, input: clip(call.input, INPUT_LENGTH), times, isError: event.isError };
  }

  clear(): void {
    this.#pairing.closeAll();
    this.#counts.clear();
  }

  state(): RepeatedCallsState {
    return { open: this.#pairing.waiting(), counts: [...this.#counts] };
  }
}

function openCallOf({ id, name, input }: ToolUseBlock, { parentToolUseId }: MessageEvent): OpenCall {
  // Models give the same arguments in any order. Sub-agents that each make a call once are no loop.
  const fields = asObject(input);
  const ordered = fields ? Object.entries(fields).sort(([a], [b]) => (a < b ? -1 : 1)) : input;
  const checksum = crc32(JSON.stringify([name, parentToolUseId, ordered]));
  return { id, tool: name, input: describeRepeated(name, input), checksum };
}

export function describeRepeated(tool: string, input: unknown): string {
  return clip(describeCall(tool, input).slice(0, INPUT_LENGTH * 2), INPUT_LENGTH);
}

/** A CRC, since it is native and every byte of output goes through it, widened by some bits of the call's own. */
function fingerprintOf(call: OpenCall, { blocks, isError }: ToolResultEvent): number {
  let checksum = Number(isError);
  for (const block of blocks) {
    const text =
      block.type === 'text'
        ? block.text.slice(receiptOf(block.text).length)
        : JSON.stringify({ ...block, data: undefined });
    checksum = crc32(text, checksum);
  }
  return (call.checksum >>> 11) * 2 ** 32 + ((checksum ^ call.checksum) >>> 0);
}
